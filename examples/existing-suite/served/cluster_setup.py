"""kvtest serve --complete --setup served/cluster_setup.py -- pytest served"""


def setup(cluster):
    cluster.kubernetes.on_exec("app=web", lambda call: "nginx/1.27\n")
    cluster.kubernetes.keep_pending("app=broken")
