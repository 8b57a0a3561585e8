#!/bin/sh
# set-config.sh APP KEY VALUE: changes one setting in the app's ConfigMap, and restarts its pods so that they read it.
set -eu
app=$1 key=$2 value=$3

kubectl get deployment "$app" --output=name
kubectl create configmap "$app" --from-literal="$key=$value" --dry-run=client --output=yaml |
    kubectl apply --server-side --force-conflicts --field-manager="set-config-$key" --filename=-
kubectl rollout restart deployment "$app"
kubectl rollout status deployment "$app" --timeout=60s
