"""What the charts render, and what they refuse."""

import json
import subprocess

import pytest
import yaml
from helm.charts import CHART, KAFKA, MODES, MONITORING, NODE, helm, pod_templates, render


@pytest.mark.parametrize("mode", MODES)
def test_lint(mode):
    chart, values = MODES[mode]
    assert "0 chart(s) failed" in helm("lint", "--strict", chart, values=values)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"centre": {}}, "centre"),
        ({"schema": {"fields": {"a": {"from": "b"}}}}, "as text"),
        ({"central": {"replicas": 2}}, "replicas"),
        ({"kafka": {"enabled": True}}, "brokers"),
        ({"node": {"enabled": True}}, "sources"),
        ({"terminationGracePeriodSeconds": 10}, "terminationGracePeriodSeconds"),
        ({"node": NODE, "central": {"enabled": False}}, "nowhere to ship"),
        ({"node": NODE, "upstream": {"url": "https://centre"}}, "tokens.existingSecret"),
        ({"node": NODE, "upstream": {"url": "http://centre"}}, "unencrypted"),
    ],
)
def test_wrong_values_are_refused(values, words):
    assert words in helm("template", CHART, values=values, status=1)


@pytest.mark.parametrize("mode", MODES)
def test_every_container_is_confined_and_only_the_centre_can_read(mode):
    for kind, template in pod_templates(render(*MODES[mode])).items():
        pod = template["spec"]
        assert pod["terminationGracePeriodSeconds"] >= 30
        for container in pod["containers"] + pod.get("initContainers", []):
            assert container["securityContext"]["runAsNonRoot"]
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["limits"].keys() == {"cpu", "memory"}
        [tokens] = [one["secret"] for one in pod["volumes"] if one["name"] == "sketchdb-tokens"]
        assert ("read" in [item["key"] for item in tokens["items"]]) == (kind == "StatefulSet")


def test_a_changed_config_replaces_only_its_own_pods():
    before = pod_templates(render(CHART, {"node": NODE, "kafka": KAFKA}))
    after = pod_templates(
        render(CHART, {"node": {**NODE, "config": {"threads": 2}}, "kafka": KAFKA})
    )
    assert [kind for kind in before if before[kind] != after[kind]] == ["DaemonSet"]


@pytest.mark.parametrize("mode", ["sidecar", list(MODES)[-1]])
def test_the_monitors_find_every_agent_and_the_centre(mode):
    manifests = render(*MODES[mode])
    by_kind = {one["kind"]: one["spec"] for one in manifests if "spec" in one}
    wanted = by_kind["PodMonitor"]["selector"]["matchLabels"].items()
    for kind, template in pod_templates(manifests).items():
        assert (wanted <= template["metadata"]["labels"].items()) == (kind != "StatefulSet")
    wanted = by_kind["ServiceMonitor"]["selector"]["matchLabels"].items()
    [service] = [
        one
        for one in manifests
        if one["kind"] == "Service" and wanted <= one["metadata"].get("labels", {}).items()
    ]
    assert by_kind["ServiceMonitor"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]


def test_the_rules_and_the_dashboard_are_those_of_configs(root, tmp_path):
    manifests = {one["metadata"]["name"]: one for one in render(CHART, {"monitoring": MONITORING})}
    dashboard = manifests["stats-sketchdb-dashboard"]["data"]["sketchdb.json"]
    assert dashboard == (root / "configs/grafana/dashboard.json").read_text()
    (tmp_path / "rules").write_text(json.dumps(manifests["stats-sketchdb-alerts"]["spec"]))
    said = subprocess.check_output(["promtool", "check", "rules", tmp_path / "rules"], text=True)
    alerts = sum(path.read_text().count("- alert:") for path in (root / "configs/alerts").iterdir())
    assert f"{alerts} rules found" in said


def test_a_schema_given_as_text_keeps_its_order():
    schema = (
        "preset: nginx\nfields:\n  z: {from: path, match: {'^/b/c': c, '^/b': b}}\n  a: {from: z}\n"
    )
    maps = [one for one in render(CHART, {"schema": schema}) if one["kind"] == "ConfigMap"]
    fields = yaml.safe_load(maps[0]["data"]["agent.yaml"])["schema"]["fields"]
    assert (list(fields), list(fields["z"]["match"])) == (["z", "a"], ["^/b/c", "^/b"])
