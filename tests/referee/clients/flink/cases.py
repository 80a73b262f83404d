"""Generates valid and invalid Flink settings and command lines, each with a cluster."""

import random
import shlex

GPU = "yarn.io/gpu"
MEMORY_UNITS = [
    (1, ["", "b", " bytes"]),
    (1 << 10, ["k", "kb", " kibibytes"]),
    (1 << 20, ["m", "m", "M", "mb", " MB", " mebibytes"]),
    (1 << 30, ["g", "G", "gb", " gibibytes"]),
]
MALFORMED_SIZES = ["1.5g", "4gib", "-1g", "g", "4 gigabytes", "4096", "99999999999t", "0"]
# Each component of a process's memory, with the sizes in MB to choose from.
JVM_COMPONENTS = {
    "jvm-metaspace.size": [96, 512, 1024],
    "jvm-overhead.min": [64, 400, 1100],
    "jvm-overhead.max": [200, 2048],
}
TASK_MANAGER_COMPONENTS = JVM_COMPONENTS | {
    "framework.heap.size": [64, 256],
    "framework.off-heap.size": [0, 256],
    "task.off-heap.size": [100, 1024],
    "network.min": [32, 300, 1024],
    "network.max": [128, 1024],
}
JOB_MANAGER_COMPONENTS = JVM_COMPONENTS | {"off-heap.size": [0, 256, 1024]}
DEPRECATED_KEYS = {
    "taskmanager.memory.managed.size": "taskmanager.memory.size",
    "taskmanager.memory.network.min": "taskmanager.network.memory.min",
    "taskmanager.memory.network.max": "taskmanager.network.memory.max",
    "taskmanager.memory.network.fraction": "taskmanager.network.memory.fraction",
}
# The options of yarn-session.sh. In `flink run` they begin with y and yarn.
SESSION_OPTIONS = {
    "yarn.application.queue": ("qu", "queue"),
    "yarn.application.name": ("nm", "name"),
    "yarn.application.node-label": ("nl", "nodeLabel"),
    "jobmanager.memory.process.size": ("jm", "jobManagerMemory"),
    "taskmanager.memory.process.size": ("tm", "taskManagerMemory"),
    "taskmanager.numberOfTaskSlots": ("s", "slots"),
}
# Additional options of yarn-session.sh and of `flink run`.
SESSION_EXTRA_OPTIONS = [["-d"], ["--detached"], ["-at", "Streaming"], ["-t", "lookup.csv"], ["-z", "ns"], ["-yd"]]
SESSION_INVALID_OPTIONS = [
    ["-q", "etl"],
    ["-n", "4"],
    ["-p", "8"],
    ["-id", "application_1700000000000_0001"],
    ["-tm"],
    ["-h"],
]
RUN_EXTRA_OPTIONS = [
    ["-d"],
    ["-sae"],
    ["-c", "SampleJob"],
    ["-n"],
    ["-dn"],
    ["-yd"],
    ["-yt", "lookup.csv"],
    ["-yat", "A"],
    ["-s", "file:///sp", "-cm", "claim"],
    ["-C", "file:///opt/a.jar"],
    ["-Dyarn.ship-archives=data.zip"],
]
RUN_INVALID_OPTIONS = [
    ["-q", "etl"],
    ["-yn", "4"],
    ["--queue", "etl"],
    ["-p"],
    ["-h"],
    ["--yarn", "x"],
    ["-C", "a.jar"],
    ["-s", "file:///sp", "-cm", "own"],
    ["-D"],
]
# Key, probability, values that are valid on a large cluster, other values.
OPTIONAL_SETTINGS = [
    ("parallelism.default", 0.8, [*range(1, 41), -1], [0, -2, 40000]),
    ("pipeline.max-parallelism", 0.06, [16, 128, 720], [0, -1, 40000]),
    ("taskmanager.numberOfTaskSlots", 0.6, [1, 2, 2, 3, 4, 4, 6, 8], [0, -1, "2.0"]),
    ("taskmanager.cpu.cores", 0.15, [0.5, 1, 1.5, "2.0", 2.01, 3, 4, 20], [0, "two"]),
    ("yarn.containers.vcores", 0.25, [1, 2, 2, 3, 4, 8, 0, -1], [20, 100]),
    ("yarn.appmaster.vcores", 0.15, [1, 2, 2, 3, 4, 0], [20, 100, -1]),
    ("yarn.application.node-label", 0.15, ["blue", "green"], []),
    ("yarn.taskmanager.node-label", 0.15, ["blue", "green", ""], []),
    ("slotmanager.redundant-taskmanager-num", 0.1, [0, 1, 1, 2, 3], [-1]),
    ("slotmanager.number-of-slots.min", 0.1, [0, 3, 10, 24, 50], [-1]),
    ("slotmanager.number-of-slots.max", 0.1, [1, 7, 12, 25, 64], [0]),
    ("slotmanager.min-total-resource.cpu", 0.03, [4, 10.5, 40], [-1]),
    ("slotmanager.max-total-resource.cpu", 0.03, [0.5, 6, 11, 64], [-1]),
    ("slotmanager.min-total-resource.memory", 0.03, ["8g", "30g"], ["lots"]),
    ("slotmanager.max-total-resource.memory", 0.03, ["10g", "64g"], ["1m"]),
]
# Arguments that affect no request, so that Headroom must list them as unused.
UNUSED_ARGUMENTS = [
    "-d",
    "-dn",
    "-sae",
    "-yd",
    "-yat",
    "-at",
    "SampleJob",
    "--input",
    "state.backend.type",
    "s3.secret-key",
]
SECRET = "s3cr3t"
UNRELATED_SETTINGS = {
    "state.backend.type": "hashmap",
    "s3.secret-key": SECRET,
    "env.java.opts.all": f"-Ddb.password={SECRET} -Xss1m",
}


class FlinkCaseGenerator(random.Random):
    def generate_boolean(self, probability):
        return self.random() < probability

    def choose_value(self, valid, invalid):
        return self.choice(invalid if invalid and self.generate_boolean(0.05) else valid)

    def generate_cluster(self):
        resource_types = self.choice([{}, {GPU: ""}, {GPU: ""}, {GPU: "", "yarn.io/fpga": ""}, {GPU: "", "disk": "k"}])
        custom = {name: 5000 if unit else self.choice([2, 8]) for name, unit in resource_types.items()}
        node = {
            "memory-mb": self.choice([12288, 65536, 65536, 131072]),
            "vcores": self.choice([4, 16, 32, 48]),
        } | custom
        configured = {"memory-mb": self.choice([8192, 32768, 65536, 131072]), "vcores": self.choice([4, 16, 64])}
        queue_maximum = self.choice([{}] * 5 + [{"memory-mb": 6144, "vcores": 3}])
        maximum = {name: min(amount, configured.get(name, amount)) for name, amount in node.items()}
        return {
            "resourceTypes": resource_types,
            "nodes": [node],
            "minimumAllocationMb": self.choice([1, 1, 512, 1024, 2048]),
            "configuredMaximum": configured,
            "configuredQueueMaximum": queue_maximum,
            "maximumAllocation": maximum,
            "queueMaximumAllocation": maximum | queue_maximum,
        }

    def format_memory_size(self, megabytes):
        if self.generate_boolean(0.01):
            return self.choice(MALFORMED_SIZES)
        size = (megabytes << 20) + (self.randrange(1 << 20) if self.generate_boolean(0.05) else 0)
        exact_units = [(multiplier, units) for multiplier, units in MEMORY_UNITS if size % multiplier == 0]
        multiplier, units = self.choice(exact_units[-3:])
        return f"{size // multiplier}{self.choice(units)}"

    def choose_memory_size(self, typical_values):
        return (
            self.choice(typical_values)
            if self.generate_boolean(0.6)
            else self.randint(typical_values[0] // 2, typical_values[-1])
        )

    def generate_memory_settings(self, components, heap_components, fractions):
        """Returns the memory settings of one process, without the prefix of their keys."""
        sizes = {}
        mode = self.choice(["none", "process", "process", "process", "flink", "parts", "mixed"])
        total = self.choose_memory_size([1024, 2048, 3072, 4096, 6144, 8192, 12288])
        if mode == "process" or (mode == "mixed" and self.generate_boolean(0.6)):
            sizes["process.size"] = total
        if mode == "flink" or (mode == "mixed" and self.generate_boolean(0.6)):
            sizes["flink.size"] = max(total - self.choice([448, 700, 1024, 1280]), 200)
        for component in heap_components:
            if mode == "parts" or self.generate_boolean(0.5 if mode == "mixed" else 0.04):
                sizes[component] = int(total * self.uniform(0.5, 0.8) / len(heap_components))
        sizes |= {
            component: self.choice(choices) for component, choices in components.items() if self.generate_boolean(0.06)
        }
        settings = {component: self.format_memory_size(size) for component, size in sizes.items()}
        for component in fractions:
            if self.generate_boolean(0.1):
                valid = ["0", "0.05", "0.125", ".15", "0.2", "0.25", "0.3f", "0.6"]
                settings[component] = self.choose_value(valid, ["1", "-0.1", "10%"])
        return settings

    def generate_external_resources(self):
        types = {"gpu": GPU, "fpga": "yarn.io/fpga", "disk": "disk", "cuda": GPU}
        names = self.choice([["gpu"], ["gpu"], ["gpu"], ["gpu", "fpga"], ["disk"], ["cuda", "gpu"]])
        list_syntaxes = [
            ";".join(names),
            " ; ".join(names),
            f"[{', '.join(names)}]",
            ";".join(f"'{name}'" for name in names),
        ]
        settings = {"external-resources": self.choice(list_syntaxes * 3 + ["<none>", ",".join(names), "other"])}
        for name in names:
            amounts = ["999", "3000", "6000"] if name == "disk" else ["1", "1", "1", "2", "2", "4", "0", "-1"]
            if self.generate_boolean(0.95):
                settings[f"external-resource.{name}.amount"] = self.choose_value(amounts, ["0.5"])
            if self.generate_boolean(0.92):
                settings[f"external-resource.{name}.yarn.config-key"] = types[name]
        return settings

    def generate_settings(self):
        fractions = ["jvm-overhead.fraction", "managed.fraction", "network.fraction"]
        memory = {
            "taskmanager": self.generate_memory_settings(
                TASK_MANAGER_COMPONENTS, ["task.heap.size", "managed.size"], fractions
            ),
            "jobmanager": self.generate_memory_settings(JOB_MANAGER_COMPONENTS, ["heap.size"], fractions[:1]),
        }
        if self.generate_boolean(0.5):
            memory["jobmanager"] = {}
        settings = {}
        for process, components in memory.items():
            for component, value in components.items():
                key = f"{process}.memory.{component}"
                settings[DEPRECATED_KEYS.get(key, key) if self.generate_boolean(0.15) else key] = value
        for key, probability, valid, invalid in OPTIONAL_SETTINGS:
            if self.generate_boolean(probability):
                settings[key] = str(self.choose_value(valid, invalid))
        if self.generate_boolean(0.25):
            settings |= self.generate_external_resources()
        return settings

    def format_option(self, short, long, value):
        syntaxes = (
            [[f"-{short}", value]] * 12 + [[f"--{long}", value]] * 3 + [[f"--{long}={value}"], [f"-{long}", value]]
        )
        syntaxes += [[f"--{long[:-1]}", value]]
        if len(short) == 1 or self.generate_boolean(0.1):
            syntaxes += [[f"-{short}{value}"], [f"-{short}={value}"]]
        return self.choice(syntaxes)

    def format_property(self, option, key, value):
        syntaxes = [[option, f"{key}={value}"]] * 8 + [[option, key, value]]
        if option == "-D":
            syntaxes += [[f"{option}{key}={value}"]] * 12
        elif self.generate_boolean(0.1):
            syntaxes.append([f"{option}{key}={value}"])
        return self.choice(syntaxes)

    def format_setting(self, style, key, value):
        """`style` is generic, yarn or session."""
        if key == "parallelism.default" and style != "session" and self.generate_boolean(0.8):
            return self.format_option("p", "parallelism", value)
        if key in SESSION_OPTIONS and style != "generic" and self.generate_boolean(0.75):
            short, long = SESSION_OPTIONS[key]
            value = value.removesuffix("m") if key.endswith(".size") else value
            if style == "yarn":
                return self.format_option(f"y{short}", f"yarn{long}", value)
            return self.format_option(short, long, value)
        return self.format_property("-yD" if style == "yarn" else "-D", key, value)

    def choose_deployment_target(self):
        """Returns the action, the style of the options that Flink reads, and the options that select the target."""
        target_option = self.choice([("t", "target")] * 5 + [("e", "executor")])
        typical_values = [
            ("run", "generic", [self.format_option(*target_option, "yarn-application")]),
            ("run-application", "generic", [self.format_option(*target_option, "yarn-application")]),
            ("run", "generic", [self.format_option(*target_option, "yarn-per-job")]),
            ("run", "yarn", [self.format_option("m", "jobmanager", "yarn-cluster")]),
        ]
        if self.generate_boolean(0.8):
            return self.choice(typical_values)
        targets = ["yarn-application", "yarn-per-job", "yarn-session", "YARN-PER-JOB", "Yarn-Application", "local"]
        selectors = [
            ["-t", self.choice(targets)],
            ["-e", self.choice(targets)],
            [f"-Dexecution.target={self.choice(targets)}"],
            ["-yD", f"execution.target={self.choice(targets)}"],
            ["-m", self.choice(["yarn-cluster", "yarn-cluster", "127.0.0.1:8081"])],
            ["-yid", "application_1700000000000_0001"],
        ]
        action = self.choice(["run", "run-application"])
        return action, self.choice(["generic", "yarn"]), self.sample(selectors, self.randint(0, 3))

    def generate_arguments(self):
        settings = self.generate_settings()
        settings = {key: value for key, value in settings.items() if self.generate_boolean(0.8)}
        submission_settings = {
            "yarn.application.queue": self.choice(["etl", "root.etl", "adhoc"]),
            "yarn.application.name": self.choice(["clicks", "nightly report", "a=b"]),
            "yarn.application.priority": self.choice(["0", "3", "7", "-1"]),
        }
        settings |= {key: value for key, value in submission_settings.items() if self.generate_boolean(0.55)}
        settings |= {key: value for key, value in UNRELATED_SETTINGS.items() if self.generate_boolean(0.15)}
        if self.generate_boolean(0.2):
            program = ["yarn-session.sh"]
            style = "session"
            option_groups = []
            extra_options = SESSION_EXTRA_OPTIONS
            invalid_options = SESSION_INVALID_OPTIONS
            operands = []
        else:
            action, style, option_groups = self.choose_deployment_target()
            program = ["flink", action]
            extra_options = RUN_EXTRA_OPTIONS
            invalid_options = RUN_INVALID_OPTIONS
            operands = self.choice([["app.jar"]] * 20 + [["-j", "app.jar"], ["--", "app.jar"], []])
            if action == "run-application" and self.generate_boolean(0.2):
                operands = ["-py", "job.py"]
            if operands:
                operands = operands + self.choice([[], [], ["--input", "in", "--password", SECRET], ["x", "-p", "9"]])
        for key, value in settings.items():
            is_other_style = style != "session" and self.generate_boolean(0.08)
            setting_style = self.choice(["generic", "yarn"]) if is_other_style else style
            option_groups.append(self.format_setting(setting_style, key, value))
        # A second value for a setting tests the order of precedence.
        for key, value in [("taskmanager.memory.process.size", "5g"), ("parallelism.default", "5")]:
            if key in settings and self.generate_boolean(0.2):
                option_groups.append(self.format_setting(style, key, value))
        option_groups += [extra for extra in extra_options if self.generate_boolean(0.1)]
        if self.generate_boolean(0.1):
            option_groups.append(self.choice(invalid_options))
        self.shuffle(option_groups)
        return program + [*group for group in option_groups] + operands

    def format_command_line(self, arguments):
        line = self.choice(["", "./bin/", "/opt/flink/bin/", "$FLINK_HOME/bin/"]) + arguments[0]
        for argument in arguments[1:]:
            line += " \\\n  " if argument.startswith("-") and self.generate_boolean(0.3) else " "
            line += f'"{argument}"' if self.generate_boolean(0.1) else shlex.quote(argument)
        return line


def generate_case(kind, seed):
    """`kind` is `settings` or `line`. The same kind and seed always give the same case."""
    generator = FlinkCaseGenerator(f"{kind}-{seed}")
    case = {"case": f"{kind}-{seed}", "cluster": generator.generate_cluster()}
    if kind == "settings":
        return case | {"settings": generator.generate_settings()}
    arguments = generator.generate_arguments()
    return case | {"arguments": arguments, "line": generator.format_command_line(arguments)}
