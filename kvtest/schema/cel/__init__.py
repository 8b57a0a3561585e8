"""The CEL rules of custom resources.

The CEL project's runtime parses and evaluates (`engine`), with Kubernetes' functions added (`library`). It can't type
an expression against an OpenAPI schema, so `checking` does that when a CRD is written, and `costs` estimates what the
server would. `rules` runs a schema's rules over an object. The runtime is imported when the first rule is met.
"""
