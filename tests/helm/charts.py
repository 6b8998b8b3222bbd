"""helm, and the sets of values that cover every mode of the charts."""

import json
import os
import subprocess

import yaml
from conftest import ROOT

CHART = ROOT / "helm/sketchdb"
EXAMPLE = ROOT / "helm/nginx-example"

NODE = {"enabled": True, "sources": [{"paths": ["/var/log/pods/web_*/nginx/*.log*"]}]}
KAFKA = {"enabled": True, "source": {"brokers": "kafka:9092", "topics": ["access"]}}
MONITORING = {"serviceMonitor": True, "rules": True, "dashboard": True, "labels": {"team": "a"}}
TLS = {"central": {"tlsSecret": "tls"}, "upstream": {"caSecret": "tls"}}
PLACED = {
    "nodeSelector": {"disk": "ssd"},
    "priorityClassName": "system-cluster-critical",
    "podLabels": {"team": "a"},
    "podAnnotations": {"note": "b"},
    "env": [{"name": "REGION", "value": "eu"}],
    "volumes": [{"name": "salt", "secret": {"secretName": "salt"}}],
    "volumeMounts": [{"name": "salt", "mountPath": "/etc/salt"}],
}

MODES = {
    "centre": (CHART, {}),
    "node": (CHART, {"node": NODE}),
    "kafka": (CHART, {"kafka": KAFKA}),
    "sidecar": (EXAMPLE, {"sketchdb": {"monitoring": MONITORING}}),
    "agents-only": (
        CHART,
        {
            "central": {"enabled": False},
            "upstream": {"url": "https://centre.example"},
            "tokens": {"existingSecret": "tokens"},
            "namePrefix": "eu.",
            "node": {**NODE, "stateVolume": {"hostPath": {"path": "/var/lib/sketchdb"}}},
            "kafka": KAFKA,
        },
    ),
    "everything-under-a-name-as-long-as-helm-allows-53-chr": (
        CHART,
        {
            **TLS,
            "central": {
                **TLS["central"],
                **PLACED,
                "alter": ["--max-tuples=500"],
                "storage": {"className": "fast"},
                "service": {"type": "LoadBalancer", "port": 443},
            },
            "listenAddress": "[::]",
            "imagePullSecrets": [{"name": "registry"}],
            "node": {**NODE, **PLACED, "outboxLimit": "100MB"},
            "kafka": {**KAFKA, **PLACED},
            "monitoring": MONITORING,
        },
    ),
}


def helm(*arguments, values=None, kubeconfig=os.devnull, status=0):
    """Returns what it prints. It knows of no cluster but that of `kubeconfig`."""
    environment = {key: text for key, text in os.environ.items() if key in {"PATH", "HOME"}}
    done = subprocess.run(
        ["helm", *map(str, arguments), "--values", "-"],
        input=json.dumps(values or {}),
        env={**environment, "KUBECONFIG": str(kubeconfig)},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def render(chart, values, release="stats"):
    text = helm("template", release, chart, "--namespace", "web", values=values)
    return [manifest for manifest in yaml.safe_load_all(text) if manifest]


def pod_templates(manifests):
    return {
        one["kind"]: one["spec"]["template"]
        for one in manifests
        if "template" in one.get("spec", {})
    }
