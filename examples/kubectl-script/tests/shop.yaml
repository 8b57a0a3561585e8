apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data: {currency: EUR, theme: light}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
      - {name: shop, image: "shop:1", envFrom: [{configMapRef: {name: shop}}]}
