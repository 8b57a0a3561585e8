"""What the server knows about types: built-in kinds from data extracted per version, and custom ones from their CRDs.

    known = catalog("1.34")                  # shared by the process; UsageError names a version that isn't available
    known.minor, known.version               # 34, the /version document
    known.groups                             # {"": ["v1"], "apps": ["v1"], ...} in discovery order, preferred first
    known.resources("apps/v1")               # the entries of its APIResourceList, as the real server gives them
    known.bootstrap("scheduling.k8s.io/v1", "priorityclasses")      # and the four RBAC resources

    pod = known.type("v1", "Pod")            # also DeleteOptions, Binding, autoscaling/v1 Scale, policy/v1 Eviction...
    widget = custom_type(known, version["schema"]["openAPIV3Schema"])

Both sorts of type have:

    .schema                                  # a `Schema`: .child(key), .properties, .items, .values, merge keys
    .decode(body, old=None) -> Decoded       # (frozen object, paths of unknown fields); raises DecodeError

`decode` never edits `body`. It shares with `old`, which must be frozen, every part that is equal, and doesn't visit a
part that is `old`'s own. It leaves apiVersion and kind unchecked. A built-in object may hold nulls, where Go writes
them (`lastProbeTime`, an empty `rules`), and always has its structs (`metadata`, `spec`, `status`, `resources`). A
custom one comes back pruned and defaulted, and then `widget.validate(new, old)` gives its field errors.
"""

from kvtest.schema.builtin.catalogs import BuiltinType, Catalog, catalog
from kvtest.schema.builtin.decoding import Decoded
from kvtest.schema.builtin.scalars import DecodeError
from kvtest.schema.custom import CustomType, custom_type
from kvtest.schema.nodes import Schema

__all__ = ["BuiltinType", "Catalog", "CustomType", "DecodeError", "Decoded", "Schema", "catalog", "custom_type"]
