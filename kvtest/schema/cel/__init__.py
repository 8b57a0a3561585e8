"""The CEL of custom resources and of admission.

The CEL project's runtime parses and evaluates (`engine`), with Kubernetes' functions added (`library`). It can't type
an expression against an OpenAPI schema, so `checking` does that when a CRD is written, and `costs` estimates what the
server would. `rules` runs a schema's rules over an object, and `admission` a policy's expressions over a request.
The runtime is imported when the first rule is met.
"""
