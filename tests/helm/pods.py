"""Runs rendered pods as local processes, in place of a kubelet.

Their commands, environment and mounted files are the rendered ones, but for three things: a mount
is a folder of the test's, a port is a free one on loopback, and a Service's address is its pod's.
"""

import base64
import os
import re
import ssl
import subprocess
import urllib.request

from cli.log_lines import wait_until
from conftest import BUILD
from ports import free_port


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.manifests = {}
        self.secrets = {}
        self.ports = {}  # By pod and its own port. A pod that starts again has the same.
        self.pods = []

    def apply(self, manifests):
        for one in manifests:
            name = one["metadata"]["name"]
            self.manifests[one["kind"], name] = one
            if one["kind"] == "Secret":
                data = {key: base64.b64decode(text).decode() for key, text in one["data"].items()}
                self.secrets.setdefault(name, data)

    def all_of(self, kind):
        return [one for (its_kind, _), one in self.manifests.items() if its_kind == kind]

    def port(self, pod, container, name):
        [number] = [one["containerPort"] for one in container["ports"] if one["name"] == name]
        return self.ports.setdefault((pod, number), free_port())

    def service_addresses(self):
        """Those that lead to the centre."""
        [centre] = self.all_of("StatefulSet")
        template = centre["spec"]["template"]
        for service in self.all_of("Service"):
            if service["spec"]["selector"].items() <= template["metadata"]["labels"].items():
                [port] = service["spec"]["ports"]
                local = self.port("centre", template["spec"]["containers"][0], port["targetPort"])
                yield f"{service['metadata']['name']}.web.svc:{port['port']}", f"127.0.0.1:{local}"

    def host_path(self, node, path):
        return self.folder / "nodes" / node / path.lstrip("/")

    def start(self, kind, name, node="node"):
        [workload] = self.all_of(kind)
        self.pods.append(Pod(self, workload, name, node))
        self.pods[-1].start()
        return self.pods[-1]


class Pod:
    def __init__(self, cluster, workload, name, node):
        self.cluster, self.name, self.node = cluster, name, node
        self.spec = workload["spec"]["template"]["spec"]
        self.containers = self.spec.get("initContainers", []) + self.spec["containers"]
        self.folder = cluster.folder / f"pod-{len(cluster.pods)}"
        self.folder.mkdir()
        self.processes = {}
        claims = [
            one["metadata"]["name"] for one in workload["spec"].get("volumeClaimTemplates", [])
        ]
        self.volumes = {claim: cluster.folder / claim for claim in claims}
        for volume in self.spec["volumes"]:
            path = volume.get("hostPath", {}).get("path")
            self.volumes[volume["name"]] = (
                cluster.host_path(node, path) if path else self.folder / volume["name"]
            )
        for folder in self.volumes.values():
            folder.mkdir(parents=True, exist_ok=True)

    def files_of(self, volume):
        if "configMap" in volume:
            return self.cluster.manifests["ConfigMap", volume["configMap"]["name"]]["data"]
        if "secret" not in volume:
            return {}
        data = self.cluster.secrets[volume["secret"]["secretName"]]
        return {
            item["path"]: data[item["key"]] for item in volume["secret"].get("items", [])
        } or data

    def made_local(self, text, container):
        local = dict(self.cluster.service_addresses())
        for mount in container["volumeMounts"]:
            local[mount["mountPath"]] = str(self.volumes[mount["name"]])
        for port in container.get("ports", []):
            number = self.cluster.port(self.name, container, port["name"])
            local[f"0.0.0.0:{port['containerPort']}"] = f"127.0.0.1:{number}"
        text = re.sub("|".join(map(re.escape, local)), lambda found: local[found[0]], text)
        assert not re.search(r"0\.0\.0\.0|\.svc\b", text), "an address that leads nowhere"
        return text

    def launch(self, container):
        mounted = {mount["name"] for mount in container["volumeMounts"]}
        for volume in (one for one in self.spec["volumes"] if one["name"] in mounted):
            for name, text in self.files_of(volume).items():
                (self.volumes[volume["name"]] / name).write_text(self.made_local(text, container))
        fields = {"metadata.name": self.name, "spec.nodeName": self.node}
        environment = {"PATH": f"{BUILD}:{os.environ['PATH']}:/usr/sbin"}
        for one in container.get("env", []):
            value = one.get("value") or fields[one["valueFrom"]["fieldRef"]["fieldPath"]]
            environment[one["name"]] = self.made_local(value, container)
        words = container.get("command", ["sketchdb"]) + container.get("args", [])
        with (self.folder / "output").open("ab") as output:
            return subprocess.Popen(
                [self.made_local(word, container) for word in words],
                env=environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )

    def start(self):
        for container in self.containers:
            process = self.launch(container)
            if container in self.spec["containers"] or container.get("restartPolicy") == "Always":
                self.processes[container["name"]] = process
            else:
                assert process.wait(120) == 0, self.said()
        for container in self.containers:
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                if probe in container:
                    wait_until(lambda: self.passes(container, container[probe]["httpGet"]))  # noqa: B023

    def url(self, container, port, scheme="http"):
        return f"{scheme.lower()}://127.0.0.1:{self.cluster.port(self.name, container, port)}"

    def passes(self, container, probe):
        assert self.processes[container["name"]].poll() is None, self.said()
        url = self.url(container, probe["port"], probe.get("scheme", "http")) + probe["path"]
        unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # As a kubelet's probe is.
        unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
        try:
            urllib.request.urlopen(url, timeout=60, context=unverified).close()
        except OSError:
            return False
        return True

    def said(self):
        return (self.folder / "output").read_text()

    def stop(self):
        """Sidecars last, as Kubernetes does it."""
        for process in reversed(self.processes.values()):
            process.terminate()
            assert process.wait(self.spec["terminationGracePeriodSeconds"]) == 0, self.said()
