"""The charts against a real kube-apiserver and etcd, on loopback. There is no kubelet."""

import json
import ssl
import subprocess
import urllib.error
import urllib.request

import pytest
from cli.log_lines import wait_until
from helm.charts import CHART, MODES, helm, pod_templates, render
from ports import free_port
from servers import serving

TOKEN = "a-token-for-this-test"


class Api:
    def __init__(self, folder, port):
        self.url = f"https://127.0.0.1:{port}"
        authority = folder / "certificates/apiserver.crt"
        context = ssl.create_default_context(cafile=authority)
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        self.kubeconfig = folder / "kubeconfig"
        cluster = {"server": self.url, "certificate-authority": str(authority)}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps(config))

    def call(self, path, body=None):
        """The status, the body and the warnings."""
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            self.url + path, body and json.dumps(body).encode(), headers
        )
        try:
            reply = self.opener.open(request, timeout=60)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, reply.read().decode(), reply.headers.get_all("Warning", [])

    def add_namespace(self, name, level):
        labels = {"pod-security.kubernetes.io/enforce": level}
        namespace = {"metadata": {"name": name, "labels": labels}}
        assert self.call("/api/v1/namespaces", namespace)[0] == 201

    def add_monitoring_kind(self, kind):
        """Stands in for the Prometheus operator's definition, and checks nothing of `spec`."""
        plural = f"{kind.lower()}s"
        schema = {
            "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        }
        definition = {
            "metadata": {"name": f"{plural}.monitoring.coreos.com"},
            "spec": {
                "group": "monitoring.coreos.com",
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
            },
        }
        assert (
            self.call("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)[0]
            == 201
        )
        wait_until(lambda: self.call(f"/apis/monitoring.coreos.com/v1/{plural}")[0] == 200)

    def dry_run(self, manifest, namespace):
        version = manifest["apiVersion"]
        group = "api/v1" if version == "v1" else f"apis/{version}"
        path = f"/{group}/namespaces/{namespace}/{manifest['kind'].lower()}s"
        return self.call(f"{path}?dryRun=All&fieldValidation=Strict", manifest)


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    (folder / "tokens.csv").write_text(f"{TOKEN},test,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "accounts.key"], check=True)
    etcd_port, peer_port, port = free_port(), free_port(), free_port()
    etcd, peer = f"http://127.0.0.1:{etcd_port}", f"http://127.0.0.1:{peer_port}"
    etcd_options = [
        *(f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        f"--initial-cluster=default={peer}",
    ]
    options = [
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}"),
        *(f"--etcd-servers={etcd}", "--endpoint-reconciler-type=none"),
        *("--cert-dir=certificates", "--token-auth-file=tokens.csv", "--anonymous-auth=false"),
        "--service-account-issuer=test",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
        "--service-cluster-ip-range=192.0.2.0/24",
        # No controller is here to make each namespace's account.
        "--disable-admission-plugins=ServiceAccount",
    ]
    with (
        serving(etcd_port, "etcd", *etcd_options, folder=folder),
        serving(port, "kube-apiserver", *options, folder=folder),
    ):
        api = Api(folder, port)
        wait_until(lambda: api.call("/readyz")[0] == 200)
        api.add_namespace("web", "privileged")
        api.add_namespace("restricted", "restricted")
        for kind in ("ServiceMonitor", "PodMonitor", "PrometheusRule"):
            api.add_monitoring_kind(kind)
        yield api


@pytest.mark.parametrize("mode", MODES)
def test_a_server_side_dry_run_accepts_it(api, mode):
    chart, values = MODES[mode]
    install = ("install", mode, chart, "--namespace=web", "--dry-run=server")
    helm(*install, values=values, kubeconfig=api.kubeconfig)
    # helm's dry run stops short of the server's own validation and admission.
    for manifest in render(chart, values, mode):
        status, body, warnings = api.dry_run(manifest, "web")
        assert (status, warnings) == (201, []), body


@pytest.mark.parametrize("mode", MODES)
def test_the_pods_meet_the_restricted_standard_but_for_the_nodes_logs(api, mode):
    for kind, template in pod_templates(render(*MODES[mode])).items():
        if kind == "StatefulSet":
            claim = {"name": "sketchdb-data", "persistentVolumeClaim": {"claimName": "data"}}
            template["spec"]["volumes"].append(claim)
        template["metadata"]["name"] = "pod"
        status, body, _ = api.dry_run({"apiVersion": "v1", "kind": "Pod", **template}, "restricted")
        if kind == "DaemonSet":
            assert (
                json.loads(body)["message"]
                .partition('latest": ')[2]
                .startswith("restricted volume types")
            )
        else:
            assert status == 201, body


def test_an_upgrade_keeps_the_tokens(api):
    def tokens_after(verb, values):
        helm(verb, "kept", CHART, "--namespace=web", values=values, kubeconfig=api.kubeconfig)
        return json.loads(api.call("/api/v1/namespaces/web/secrets/kept-sketchdb-tokens")[1])[
            "data"
        ]

    first = tokens_after("install", {})
    assert first["ship"] != first["read"]
    assert tokens_after("upgrade", MODES["node"][1]) == first
