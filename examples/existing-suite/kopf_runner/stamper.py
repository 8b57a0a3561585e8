"""Stamps each ConfigMap that asks for it."""

import kopf


@kopf.on.create("configmaps", labels={"stamp": "please"})
def stamp(name, patch, logger, **_):
    patch.metadata.labels["stamp"] = "done"
    logger.info("Stamped %s", name)
