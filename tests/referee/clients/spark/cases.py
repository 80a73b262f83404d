"""Generates valid and invalid Spark settings and command lines. The same kind and seed always give the same case."""

import random
import shlex

KINDS = ["settings", "line"]
SECRET = "hunter2"
# The resource types that a cluster may declare, each with its possible units.
UNITS = {
    "yarn.io/gpu": [""],
    "yarn.io/fpga": [""],
    "example.com/gpu": [""],
    "example.com/fpga": [""],
    "licenses": [""],
    "disk": ["G", "M", "Mi", "Gi"],
}

HEAP_SIZES = ["1g", "2g", "3G", "4g", "5g", "7g", "8g", "12g", "450m", "512m", "1536M", "3841m", "6000m", "2097152k"]
EDGE_CASE_HEAP_SIZES = [
    "4gb",
    "2GB",
    "900mb",
    "4096",
    "1073741824",
    "449m",
    "448m",
    "256m",
    "1t",
    "1.5g",
    "4 g",
    "4gib",
    "0",
]
OVERHEADS = ["0", "100", "384", "512m", "1g", "1024", "2G", "3gb", "1500k", "700000k", "1073741824b"]
BOOLEANS = ["true", "true", "true", "false", "TRUE"]
EXECUTOR_COUNTS = ["1", "2", "3", "5", "8", "20", "150"]
DISK_AMOUNTS = ["20G", "20g", "3Gi", "500M", "1500Mi", "1t", "1Ti", "20", "7000000000", "9000000k", "5000000Ki", "4m"]
LABELS = ["gpu", "ssd", ""]

# Each row has a probability, a setting, and its values.
COMMON_SETTINGS = [
    (0.55, "spark.submit.deployMode", ["cluster", "cluster", "client"]),
    (0.6, "spark.executor.memory", HEAP_SIZES),
    (0.45, "spark.driver.memory", HEAP_SIZES),
    (0.2, "spark.yarn.am.memory", [*HEAP_SIZES, "1024", "256m", "2gb"]),
    (0.5, "spark.executor.instances", EXECUTOR_COUNTS),
    (0.4, "spark.executor.cores", ["1", "2", "4", "5", "+3"]),
    (0.2, "spark.driver.cores", ["1", "2", "4"]),
    (0.15, "spark.yarn.am.cores", ["1", "2", "3"]),
    *[(0.15, f"spark.{role}.memoryOverhead", OVERHEADS) for role in ["executor", "driver", "yarn.am"]],
    *[(0.08, f"spark.yarn.{role}.memoryOverhead", OVERHEADS) for role in ["executor", "driver"]],
    *[(0.1, f"spark.{role}.minMemoryOverhead", OVERHEADS) for role in ["executor", "driver", "yarn.am"]],
    *[
        (0.12, f"spark.{role}.memoryOverheadFactor", ["0.05", "0.1875", ".3", "0.4", "1", "2e-1", "0.25f"])
        for role in ["executor", "driver", "yarn.am"]
    ],
    (0.2, "spark.executor.pyspark.memory", OVERHEADS),
    (0.15, "spark.yarn.isPython", BOOLEANS),
    (0.12, "spark.yarn.unmanagedAM.enabled", BOOLEANS),
    (0.15, "spark.yarn.am.nodeLabelExpression", LABELS),
    (0.15, "spark.yarn.executor.nodeLabelExpression", LABELS),
    (0.15, "spark.executor.resource.gpu.amount", ["0", "1", "2"]),
    (0.08, "spark.driver.resource.gpu.amount", ["0", "1", "2"]),
    (0.06, "spark.executor.resource.fpga.amount", ["1", "2"]),
    (0.04, "spark.driver.resource.fpga.amount", ["1"]),
    (0.05, "spark.executor.resource.licenses.amount", ["1"]),
    (0.12, "spark.yarn.resourceGpuDeviceName", ["example.com/gpu"]),
    (0.04, "spark.yarn.resourceFpgaDeviceName", ["example.com/fpga"]),
    *[(0.12, f"spark.yarn.{role}.resource.disk.amount", DISK_AMOUNTS) for role in ["executor", "driver", "am"]],
    *[(0.06, f"spark.yarn.{role}.resource.licenses.amount", ["0", "1", "3"]) for role in ["executor", "driver", "am"]],
    (0.05, "spark.yarn.am.resource.yarn.io/gpu.amount", ["1", "3"]),
    (0.06, "spark.task.cpus", ["1", "1", "2", "0.5"]),
    (0.05, "spark.network.timeout", ["600s", "10min", "800"]),
    (0.02, "spark.network.timeoutInterval", ["5s", "5m"]),
    (0.02, "spark.storage.blockManagerHeartbeatTimeoutMs", ["300s", "30000"]),
    (0.05, "spark.executor.heartbeatInterval", ["20s", "60000", "1m"]),
    (0.04, "spark.memory.fraction", ["0.8", "1"]),
    (0.04, "spark.executor.extraJavaOptions", [f"-XX:+UseG1GC -Dtoken={SECRET}", "-Xms1g"]),
]

# Settings that take effect together.
SETTING_GROUPS = [
    (
        0.2,
        [
            (0.9, "spark.memory.offHeap.size", ["1g", "512m", "2GB", "1073741824", "1500k"]),
            (1, "spark.memory.offHeap.enabled", BOOLEANS),
        ],
    ),
    (0.03, [(1, "spark.memory.offHeap.size", ["1g"]), (1, "spark.unsafe.offHeap", BOOLEANS)]),
    (
        0.25,
        [
            (0.75, "spark.dynamicAllocation.maxExecutors", ["4", "20", "150", "400"]),
            (0.3, "spark.dynamicAllocation.minExecutors", ["0", "1", "5"]),
            (0.2, "spark.dynamicAllocation.initialExecutors", ["0", "2", "10"]),
            (0.25, "spark.dynamicAllocation.shuffleTracking.enabled", ["true", "false"]),
            (0.3, "spark.shuffle.service.enabled", BOOLEANS),
            (0.15, "spark.decommission.enabled", BOOLEANS),
            (0.1, "spark.storage.decommission.shuffleBlocks.enabled", ["true", "false"]),
            (0.1, "spark.dynamicAllocation.executorAllocationRatio", ["0.5", "1", "0", "1.5"]),
            (0.1, "spark.dynamicAllocation.schedulerBacklogTimeout", ["5s", "1m", "500ms"]),
            (0.1, "spark.dynamicAllocation.executorIdleTimeout", ["120", "2min", "1.5s"]),
            (1, "spark.dynamicAllocation.enabled", BOOLEANS),
        ],
    ),
    (
        0.1,
        [
            (0.9, "spark.executor.resource.gpu.amount", ["1", "2"]),
            (0.5, "spark.executor.resource.gpu.discoveryScript", ["./find-gpus.sh"]),
            (1, "spark.task.resource.gpu.amount", ["1", "0.25", "0.5", "2", "0.75", "1.5", "0"]),
        ],
    ),
]

# Values that are invalid, at least in one deploy mode or in combination with another setting.
EDGE_CASE_SETTINGS = [
    *[(f"spark.{role}.memory", EDGE_CASE_HEAP_SIZES) for role in ["executor", "driver", "yarn.am"] * 3],
    *[(f"spark.{role}.memoryOverhead", ["1.5g", "10%", ""]) for role in ["executor", "driver", "yarn.am"]],
    *[(f"spark.{role}.memoryOverheadFactor", ["0", "-0.1", "10%"]) for role in ["executor", "driver"]],
    *[(f"spark.{role}.minMemoryOverhead", ["x"]) for role in ["executor", "driver"]],
    *[(f"spark.{role}.cores", ["0", "1.5", "two", " 2"]) for role in ["executor", "driver", "yarn.am"]],
    *[(f"spark.{role}.resource.gpu.amount", ["0.5", "-1", "one"]) for role in ["executor", "driver"]],
    *[(f"spark.{role}.resource.gpu", ["1"]) for role in ["executor", "driver", "task"]],
    *[(f"spark.{role}.resource.gpu.vendor", ["example.com"]) for role in ["executor", "driver", "task"]],
    *[
        (f"spark.{role}.extraJavaOptions", ["-Xmx2g", f"-ea -Dspark.x={SECRET}"])
        for role in ["executor", "driver", "yarn.am"]
    ],
    *[(f"spark.{role}.defaultJavaOptions", ["-Xmx2g", "-Dspark.x=1"]) for role in ["executor", "driver"]],
    *[
        row
        for role in ["executor", "driver", "am"]
        for row in [
            (f"spark.yarn.{role}.resource.disk.amount", ["20GB", "1.5G", "-1", "20 G", "3K"]),
            (f"spark.yarn.{role}.resource.disk", ["20G"]),
            (f"spark.yarn.{role}.resource.disk.size", ["20G"]),
            (f"spark.yarn.{role}.resource.memory-mb.amount", ["2048"]),
            (f"spark.yarn.{role}.resource.cores.amount", ["2"]),
            (f"spark.yarn.{role}.resource.yarn.io/gpu.amount", ["1"]),
        ]
    ],
    ("spark.submit.deployMode", ["Cluster", "yarn"]),
    *[("spark.executor.instances", ["0", "-1", "many", "2.0"])] * 2,
    ("spark.executor.pyspark.memory", ["1.5g"]),
    ("spark.memory.offHeap.enabled", ["true", "yes"]),
    ("spark.memory.offHeap.size", ["2048", "-1g", "lots"]),
    ("spark.memory.fraction", ["1.2", "60%"]),
    ("spark.memory.storageFraction", ["1", "0.3", "-0.1"]),
    ("spark.dynamicAllocation.enabled", ["yes", "1"]),
    ("spark.dynamicAllocation.maxExecutors", ["0", "-1", "all"]),
    ("spark.dynamicAllocation.minExecutors", ["-1", "500", "few"]),
    ("spark.shuffle.service.enabled", ["on"]),
    ("spark.yarn.unmanagedAM.enabled", ["yes"]),
    ("spark.yarn.isPython", ["1"]),
    ("spark.yarn.executor.nodeLabelExpression", ["gpu&&ssd", "gpu||ssd"]),
    ("spark.task.cpus", ["0", "8", "x"]),
    ("spark.network.timeout", ["10s", "30s", "5", "2 min"]),
    ("spark.executor.heartbeatInterval", ["120s", "5min", "1h"]),
]

OPTION_NAMES = {
    "spark.submit.deployMode": "--deploy-mode",
    "spark.executor.memory": "--executor-memory",
    "spark.executor.cores": "--executor-cores",
    "spark.executor.instances": "--num-executors",
    "spark.driver.memory": "--driver-memory",
    "spark.driver.cores": "--driver-cores",
    "spark.driver.extraJavaOptions": "--driver-java-options",
    "spark.yarn.queue": "--queue",
    "spark.app.name": "--name",
    "spark.master": "--master",
}
LINE_SETTINGS = [
    (0.8, "spark.master", ["yarn"]),
    (0.6, "spark.yarn.queue", ["etl", "root.etl", "adhoc"]),
    (0.3, "spark.app.name", ["nightly", "Daily report", "a=b"]),
    (0.15, "spark.yarn.priority", ["0", "3", "10"]),
    (0.2, "spark.sql.shuffle.partitions", ["400"]),
    (0.2, "spark.hadoop.fs.s3a.secret.key", [SECRET]),
    (0.05, "executor.memory", ["9g"]),
]
EXTRA_OPTIONS = [
    ["--verbose"],
    ["--supervise"],
    ["--load-spark-defaults"],
    ["--proxy-user", "etl_user"],
    ["--jars", "a.jar,b.jar"],
    ["--jars", "local:/opt/c.jar"],
    ["--files", "data.csv#input.csv"],
    ["--py-files", "deps.zip"],
    ["--archives", "env.zip#env"],
    ["--total-executor-cores", "40"],
    ["--driver-class-path", "/opt/lib"],
    ["--master", "yarn", "--properties-file", "empty.conf"],
]
INVALID_OPTIONS = [
    ["--num-executor", "5"],
    ["--executor_memory", "2g"],
    ["-queue", "etl"],
    ["--jars", "a.jar,", "b.jar"],
    ["--conf", "spark.executor.memory"],
    ["-c=spark.executor.cores=2"],
    ["--queue="],
    ["--master", "yarn-cluster"],
    ["--master", "local[2]"],
    ["--files", "data.csv,other/data.csv"],
    ["--files", "data.csv,data.csv"],
    ["--files", "app.jar"],
    ["--jars", "a.jar,a.jar"],
    ["--jars", "a.jar", "--files", "a.jar"],
    ["--total-executor-cores", "0"],
    ["--proxy-user", "etl_user", "--principal", "etl"],
    ["--conf", "spark.yarn.priority=high"],
    ["--version"],
    ["--status", "application_1_0001"],
]
SHELL_ARGUMENTS = {
    "spark-shell": [[], [], ["-i", "init.scala"]],
    "spark-sql": [[], ["-e", "select 1"], ["-f", "report.sql"], ["-S"]],
    "pyspark": [[], [], [], [], [], ["notebook"]],
}


def sample_settings(rng, rows):
    return {name: rng.choice(values) for probability, name, values in rows if rng.random() < probability}


def generate_settings(rng):
    settings = sample_settings(rng, COMMON_SETTINGS)
    for probability, rows in SETTING_GROUPS:
        if rng.random() < probability:
            settings |= sample_settings(rng, rows)
    if rng.random() < 0.35:
        name, values = rng.choice(EDGE_CASE_SETTINGS)
        settings[name] = rng.choice(values)
    return settings


def format_setting(rng, name, value):
    """Returns the arguments for a setting, in one of the syntaxes of spark-submit."""
    if name in OPTION_NAMES and rng.random() < 0.7:
        option = OPTION_NAMES[name]
    else:
        option = rng.choice(["--conf", "--conf", "-c"])
        value = f"{name}={value}"
    if option.startswith("--") and rng.random() < 0.2:
        return [f"{option}={value}"]
    return [option, value]


def generate_arguments(rng):
    program = rng.choice(["spark-submit"] * 6 + ["spark3-submit", *SHELL_ARGUMENTS])
    settings = generate_settings(rng) | sample_settings(rng, LINE_SETTINGS)
    if program in SHELL_ARGUMENTS and rng.random() < 0.85:
        settings.pop("spark.submit.deployMode", None)
    options = [format_setting(rng, name, value) for name, value in settings.items()]
    # A repeated setting tests which syntax has precedence.
    for _, name, values in COMMON_SETTINGS + LINE_SETTINGS:
        if name in OPTION_NAMES and name in settings and rng.random() < 0.2:
            options.append(format_setting(rng, name, rng.choice(values)))
    options += rng.sample(EXTRA_OPTIONS, rng.choice([0, 0, 1, 2]))
    if rng.random() < 0.15:
        options.append(rng.choice(INVALID_OPTIONS))
    if program in SHELL_ARGUMENTS:
        options.append(rng.choice(SHELL_ARGUMENTS[program]))
        operands = []
    else:
        application = rng.choice(["app.jar", "app.jar", "./app.jar", "app.py", "jobs/daily.py"])
        if application.endswith(".jar") and rng.random() < 0.7:
            options.append(["--class", "com.example.Nightly"])
        arguments = rng.choice([[], [], ["2027-01-01"], ["--num-executors", "99"], ["--password", SECRET]])
        operands = [application, *arguments] if rng.random() < 0.98 else []
    rng.shuffle(options)
    return [program, *[*option for option in options], *operands]


def generate_case(kind, seed):
    """The oracle runs `arguments`. Headroom gets `settings` in jobs.json, or `line`."""
    rng = random.Random(f"{kind}-{seed}")
    case = {
        "case": f"{kind}-{seed}",
        "maximumMemory": rng.choice([8192, 16384, 16384, 65536]),
        "units": {name: rng.choice(units) for name, units in UNITS.items() if rng.random() < 0.8},
    }
    if kind == "settings":
        case["settings"] = generate_settings(rng)
        definitions = [*("--conf", f"{name}={value}") for name, value in case["settings"].items()]
        case["arguments"] = ["spark-submit", *definitions, "app.jar"]
    else:
        case["arguments"] = generate_arguments(rng)
        case["line"] = rng.choice([" ", " \\\n  "]).join(map(shlex.quote, case["arguments"]))
    return case
