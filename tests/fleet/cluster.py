"""A Spark cluster on the loopback interface: a master and two workers, each a process of its own."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

HERE = "127.0.0.1"


def free_port():
    with socket.socket() as probe:
        probe.bind((HERE, 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def daemon(kind, *arguments):
    program = Path(pyspark.__file__).parent / "bin/spark-class"
    words = [
        program,
        f"org.apache.spark.deploy.{kind}",
        "--host",
        HERE,
        "--webui-port",
        free_port(),
        *arguments,
    ]
    with subprocess.Popen(
        list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield
        finally:
            process.terminate()


@contextlib.contextmanager
def spark_cluster():
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.update(
            SPARK_LOCAL_IP=HERE,
            SPARK_LOCAL_HOSTNAME=HERE,
            PYSPARK_PYTHON=sys.executable,
            SPARK_LOCAL_DIRS=folder,
        )
        os.environ.update(
            SPARK_HOME=str(Path(pyspark.__file__).parent),
            SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false",
        )
        port = free_port()
        url = f"spark://{HERE}:{port}"
        stack.enter_context(daemon("master.Master", "--port", port))
        for number in range(2):
            stack.enter_context(
                daemon(
                    "worker.Worker", "--cores", 1, "--memory", "2g", "--work-dir", f"{folder}/{number}", url
                )
            )
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": HERE,
            "spark.sql.shuffle.partitions": "4",
        }
        spark = SparkSession.builder.master(url).config(map=settings).getOrCreate()
        stack.callback(spark.stop)
        spark.sparkContext.setLogLevel("ERROR")
        deadline = time.monotonic() + 180
        # The driver is in this list too.
        while len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) < 3:
            if time.monotonic() > deadline:
                raise TimeoutError("the two workers did not join the cluster")
            time.sleep(0.5)
        yield spark
