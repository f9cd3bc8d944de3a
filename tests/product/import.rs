use serde_json::{Value, json};

use crate::support::*;

/// The scenario as JSON, and what was said beside it.
pub fn imported(desk: &Desk, arguments: &str) -> (Value, String) {
    let ran = desk.run(&format!("import {arguments}"));
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert!(!ran.out.contains("hunter2") && !ran.err.contains("hunter2"));
    let table = ran.out.parse::<toml::Table>().unwrap();
    match table.get("trace").and_then(toml::Value::as_str) {
        Some(path) => {
            drop(sparkfit::Scenario::with_runs("s.toml", &ran.out, path, desk.read(path).as_bytes()).unwrap())
        }
        None => drop(scenario(&ran.out)),
    }
    (json!(table), ran.err)
}

fn properties(pairs: &[(&str, &str)]) -> String {
    let property =
        |(name, value): &(&str, &str)| format!("<property><name>yarn.{name}</name><value>{value}</value></property>\n");
    format!("<configuration>\n{}</configuration>", pairs.iter().map(property).collect::<String>())
}

#[test]
fn settings_merge_with_sparks_precedence_and_say_where_they_came_from() {
    let script = "export SPARK_EXECUTOR_CORES=9 SPARK_DRIVER_MEMORY=3g\n\
                  spark-submit --master yarn --executor-memory 8g -c spark.executor.memory=2g --conf spark.executor.instances=1 \\\n\
                  --conf=spark.executor.instances=4 --conf spark.ssl.keyPassword=hunter2 etl.py --num-executors 99\n\
                  spark-submit --properties-file conf/own.conf --class a.Report r.jar\n";
    let defaults = "spark.executor.cores 2\nspark.executor.instances=7\nspark.authenticate.secret: hunter2\n";
    let desk = Desk::with(&[
        ("go.sh", &script.replace('\n', "\r\n")),
        ("spark-defaults.conf", defaults),
        ("own.conf", "spark.executor.memory 5g"),
    ]);
    let arguments = "go.sh spark-defaults.conf own.conf --nodes 6x16x64g";
    let text = desk.run(&format!("import {arguments}")).out;
    assert_says(
        &text,
        &["\"spark.executor.instances\" = 4 # go.sh:3", "\"spark.executor.cores\" = 2 # spark-defaults.conf:1"],
    );
    assert_eq!(list(&check(&text)["jobs"]).iter().map(split).collect::<Vec<_>>(), [[4, 2, 8192], [2, 9, 5120]]);
    let jobs = &imported(&desk, arguments).0["jobs"];
    assert_eq!([&jobs[0]["name"], &jobs[0]["language"], &jobs[1]["name"]], ["etl", "python", "Report"]);
    assert_eq!(
        [&jobs[0]["conf"]["spark.submit.deployMode"], &jobs[0]["conf"]["spark.driver.memory"]],
        ["client", "3g"]
    );
}

#[test]
fn an_unresolved_value_is_named_and_hides_the_default_under_it() {
    let script = "spark-submit --master k8s://a:hunter2@b $EXTRA --executor-memory \"$(touch ran; echo hunter2)\" --executor-cores $N a.jar";
    let desk = Desk::with(&[("go.sh", script), ("spark-defaults.conf", "spark.executor.cores 2")]);
    let (scenario, warnings) = imported(&desk, "go.sh spark-defaults.conf --nodes 6x16x64g");
    assert_says(
        &warnings,
        &["go.sh:1: spark.executor.cores depends on ${N}", "${EXTRA}", "spark.executor.memory depends on $(…)"],
    );
    assert_eq!(scenario["jobs"][0]["conf"], json!({ "spark.submit.deployMode": "client" }));
    assert!(scenario["conf"].is_null() && !desk.path("ran").exists());
}

#[test]
fn text_from_a_file_cannot_leave_its_comment_or_string() {
    let desk = Desk::with(&[("a\nscheduler = 1.sh", "spark-submit --name 'x\"\n[search]' --master yarn a.jar")]);
    let (scenario, _) = imported(&desk, "'a\nscheduler = 1.sh' --nodes 6x16x64g");
    assert_eq!(scenario["jobs"][0]["name"], "x\" [search]");
}

#[test]
fn yarns_files_give_limits_and_with_a_count_the_nodes() {
    let site = [
        ("nodemanager.resource.memory-mb", "1"),
        ("nodemanager.resource.cpu-vcores", "12"),
        ("nodemanager.resource.memory-mb", "49152"),
        ("scheduler.maximum-allocation-mb", "${yarn.nodemanager.resource.memory-mb}"),
    ];
    let queues = [
        ("scheduler.capacity.root.queues", "a,b"),
        ("scheduler.capacity.root.a.capacity", "40"),
        ("scheduler.capacity.root.b.capacity", "60"),
    ];
    let desk = Desk::with(&[("site.xml", &properties(&site)), ("capacity.xml", &properties(&queues))]);
    desk.run("import site.xml").assert_refused(&["--nodes", "how many"]);
    let (scenario, warnings) = imported(&desk, "site.xml capacity.xml --nodes 5");
    let stated = [
        "maximum-allocation-mb",
        "maximum-allocation-vcores",
        "capacity.maximum-am-resource-percent",
        "capacity.resource-calculator",
    ];
    assert_eq!(
        json!(stated.map(|key| &scenario["conf"][format!("yarn.scheduler.{key}")])),
        json!([49152, 4, 0.1, "DefaultResourceCalculator"])
    );
    assert_eq!(scenario["conf"]["yarn.scheduler.capacity.root.queues"], "a,b");
    assert_says(&warnings, &["names no queue of the tree, so it is put in b"]);
    let pool = &check(&desk.run("import site.xml --nodes 5").out)["assumptions"]["pools"][0];
    assert_eq!([&pool["count"], &pool["usable"]["millicores"], &pool["usable"]["memory_mib"]], [5, 12_000, 49152]);
}

#[test]
fn yarn_nodes_are_what_is_used_plus_what_is_available() {
    let node = |id, state| json!({ "id": id, "state": state, "usedMemoryMB": 2048, "availMemoryMB": 6144, "usedVirtualCores": 9, "availableVirtualCores": -1 });
    let answer = json!({ "nodes": { "node": [node("a", "RUNNING"), node("b", "RUNNING"), node("c", "LOST")] } });
    let (scenario, warnings) = imported(&Desk::with(&[("nodes.json", &answer.to_string())]), "nodes.json");
    assert_eq!(
        json!(["count", "usable_cores", "usable_memory"].map(|key| &scenario["nodes"][0][key])),
        json!([2, 8, "8g"])
    );
    assert_says(&warnings, &["1 node left out (LOST, not RUNNING): c"]);
}

#[test]
fn kubernetes_nodes_make_pools_of_what_is_allocatable() {
    let node = |name: &str, labels: &str, spec: &str, kib: u32, ready: &str| {
        format!(
            "- {{ kind: Node, metadata: {{ name: {name}, labels: {{ {labels} }} }}, spec: {{ {spec} }}, status: {{ capacity: {{ cpu: 8, memory: 32Gi }},\n    \
             allocatable: {{ cpu: 7910m, memory: {kib}Ki, pods: '58' }}, conditions: [{{ type: Ready, status: '{ready}' }}] }} }}\n"
        )
    };
    let nodes = [
        node("a", "node-role.kubernetes.io/control-plane: ''", "", 31_000_000, "True"),
        node("b", "", "", 30_990_000, "True"),
        node("c", "eks.amazonaws.com/nodegroup: gpu", "taints: [{ key: gpu, effect: NoSchedule }]", 31_000_000, "True"),
        node("d", "", "unschedulable: true", 31_000_000, "True"),
        node(
            "e",
            "node-role.kubernetes.io/control-plane: ''",
            "taints: [{ key: a, effect: NoSchedule }]",
            31_000_000,
            "True",
        ),
        node("f", "", "", 31_000_000, "Unknown"),
    ];
    let (scenario, warnings) =
        imported(&Desk::with(&[("nodes", &format!("kind: List\nitems:\n{}", nodes.concat()))]), "nodes");
    let worker = json!({ "name": "worker", "count": 2, "cores": 8, "memory": "32g", "usable_cores": 7.91, "usable_memory": "30263m", "max_pods": 58 });
    assert_eq!([&scenario["nodes"][1], &scenario["manager"]], [&worker, &json!("kubernetes")]);
    assert_says(&warnings, &["(cordoned): d", "(control plane): e", "(not ready): f"]);
    assert_eq!(scenario["jobs"][0]["pools"], json!(["worker"]), "it does not tolerate the other pool's taint");
}

#[test]
fn a_scheduled_application_keeps_its_schedule_and_its_fields_beat_its_conf() {
    let manifest = "kind: Secret\nstringData: { password: hunter2 }\n---\nkind: ScheduledSparkApplication\nmetadata: { name: nightly }\n\
                    spec:\n  schedule: 0 2 * * *\n  timeZone: Asia/Tokyo\n  template:\n    type: Python\n    sparkVersion: 3.5.1\n    \
                    sparkConf: { spark.executor.cores: '1', spark.executor.instances: '3' }\n    executor: { cores: 4, memory: 10g }\n";
    let desk = Desk::with(&[("app.yaml", manifest), ("go.sh", "spark-submit --master yarn a.jar")]);
    let (scenario, _) = imported(&desk, "app.yaml --nodes 6x16x64g");
    assert_eq!(
        [&scenario["jobs"][0]["schedule"], &scenario["timezone"], &scenario["spark_version"]],
        ["0 2 * * *", "Asia/Tokyo", "3.5"]
    );
    desk.run("import app.yaml --nodes 6x16x64g -o out.toml");
    let job = &desk.run("check out.toml --json").json()["jobs"][0];
    assert_eq!((split(job), number(&job["executor"]["memory_mib"])), ([3, 4, 10240], 14336.0));
    desk.run("import app.yaml go.sh --nodes 6x16x64g").assert_refused(&["go.sh:1: is for yarn", "--manager"]);
}

#[test]
fn what_cannot_be_imported_says_why() {
    let cases = [
        ("", "is empty"),
        ("name,cores\n", "is not a kind of file that import reads"),
        ("{\"apps\": {\"app\": []}}", "has no Spark job"),
        ("<configuration>", "is not well-formed XML"),
        ("spark-submit --executor-memory 1.5g a.jar", "file:1: spark.executor.memory: \"1.5g\" is a fraction"),
    ];
    for (text, why) in cases {
        Desk::with(&[("file", text)]).run("import file --nodes 6x16x64g").assert_refused(&[why]);
    }
    Desk::with(&[("file", "spark.executor.cores 2")]).run("import file").assert_refused(&["pass --nodes 6x16x64g"]);
}

#[test]
fn an_applications_own_arguments_are_never_copied() {
    let script = "spark-submit --master yarn --num-executors 4 \"$1\" --num-executors 99 --password hunter2\n\
                  spark-submit --num-executors 4 $WHAT -phunter2 --num-executors 99 -h db\n\
                  spark-submit --num-executors 4 --conf spark.key= hunter2 a.jar\n\
                  chmod +x bin/spark-submit other; Run it with spark-submit on the edge node\n";
    let (scenario, _) = imported(&Desk::with(&[("go.sh", script)]), "go.sh --nodes 6x16x64g");
    assert_eq!(
        list(&scenario["jobs"]).iter().map(|job| &job["conf"]["spark.executor.instances"]).collect::<Vec<_>>(),
        [4; 3]
    );
}

#[test]
fn a_script_passes_on_only_what_it_exports_and_a_sourced_file_is_named() {
    let script = "source prod.env\nSPARK_EXECUTOR_MEMORY=30g\nSPARK_EXECUTOR_CORES=3 spark-submit --name etl-{{ ds }} --num-executors <N> a.jar\n\
                  0 2 * * * spark-submit --master yarn b.jar";
    let (scenario, warnings) = imported(&Desk::with(&[("go.sh", script)]), "go.sh --nodes 6x16x64g");
    let etl = &scenario["jobs"][0];
    assert_eq!(etl["name"], "etl");
    assert_eq!(etl["conf"], json!({ "spark.submit.deployMode": "client", "spark.executor.cores": 3 }));
    assert_says(etl["not_modelled"][0].as_str().unwrap(), &["spark.executor.instances"]);
    assert_eq!(scenario["jobs"][1]["schedule"], "0 2 * * *");
    assert_says(&warnings, &["prod.env is not opened", "spark.executor.instances depends on {{N}}"]);
}

#[test]
fn properties_files_of_one_name_are_told_apart_by_their_folders() {
    let script = "spark-submit --properties-file /etc/a/job.conf a.jar\nspark-submit --properties-file b/job.conf --load-spark-defaults b.jar";
    let files = [
        ("go.sh", script),
        ("a/job.conf", "spark.executor.memory 2g"),
        ("b/job.conf", "spark.executor.memory 30g"),
        ("all.conf", "spark.executor.cores 5"),
    ];
    let text = Desk::with(&files).run("import go.sh a b all.conf --nodes 6x16x64g").out;
    assert_eq!(list(&check(&text)["jobs"]).iter().map(split).collect::<Vec<_>>(), [[2, 1, 2048], [2, 5, 30720]]);
}

#[test]
fn the_runs_of_a_scheduled_application_are_one_job() {
    let owner = json!([{ "kind": "ScheduledSparkApplication", "name": "nightly" }]);
    let run = |name| json!({ "kind": "SparkApplication", "metadata": { "name": name, "ownerReferences": owner } });
    let parent = json!({ "kind": "ScheduledSparkApplication", "metadata": { "name": "nightly" }, "spec": { "schedule": "CRON_TZ=Europe/Oslo 0 2 * * *" } });
    let of = |items: Value| {
        imported(&Desk::with(&[("all", &json!({ "items": items }).to_string())]), "all --nodes 6x16x64g").0
    };
    let (orphans, all) = (of(json!([run("nightly-1"), run("nightly-2")])), of(json!([run("nightly-1"), parent])));
    assert!(
        [&orphans, &all]
            .iter()
            .all(|scenario| list(&scenario["jobs"]).len() == 1 && scenario["jobs"][0]["name"] == "nightly")
    );
    assert_eq!([&all["jobs"][0]["schedule"], &all["timezone"]], ["0 2 * * *", "Europe/Oslo"]);
}
