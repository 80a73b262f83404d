"""Runs Oracle.java in a temporary Spark installation that also contains the files that cases name."""

import os
import tempfile
from pathlib import Path

from support.clients import run_client_oracle, write_empty_jars
from support.files import format_json_lines, parse_json_lines, write_text_files

ARCHIVES = ["app.jar", "a.jar", "b.jar", "deps.zip", "env.zip"]
TEXT_FILES = {
    "RELEASE": "",
    "jars/spark.jar": "",
    "hadoop/core-site.xml": "<configuration/>",
    "conf/spark-defaults.conf": "spark.master yarn\n",
    "conf/log4j2.properties": "rootLogger.level = off\nappender.errors.type = Console\nappender.errors.name = errors\n"
    "rootLogger.appenderRef.errors.ref = errors\n",
    "app.py": "",
    "jobs/daily.py": "",
    "empty.conf": "",
    "data.csv": "",
    "other/data.csv": "",
}


def run_oracle(cases):
    """Returns the result of each case, in order."""
    with tempfile.TemporaryDirectory() as temporary_path:
        spark_home = Path(temporary_path)
        write_empty_jars(spark_home, ARCHIVES, main_class="com.example.Main")
        write_text_files(spark_home, TEXT_FILES | {"cases.jsonl": format_json_lines(cases)})
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SPARK_", "HADOOP_"))}
        environment = inherited | {
            "SPARK_HOME": temporary_path,
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
            "HADOOP_CONF_DIR": str(spark_home / "hadoop"),
            "PYSPARK_ARCHIVES_PATH": "local:/spark/pyspark.zip",
            "CONTAINER_ID": "container_1_0001_01_000001",
            "LOCAL_DIRS": temporary_path,
        }
        run_client_oracle("spark", "cases.jsonl", "results.jsonl", cwd=spark_home, env=environment)
        # Without the temporary path in messages, the same cases give the same results.
        return parse_json_lines((spark_home / "results.jsonl").read_text().replace(temporary_path, ""))
