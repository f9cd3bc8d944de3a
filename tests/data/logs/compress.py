"""Write `run` through each of Spark's own codecs, flushing as its event logger does. Needs pyspark and Java."""

from pathlib import Path

from pyspark import SparkConf, SparkContext

LINES_PER_FLUSH = 4


def main() -> None:
    log = Path(__file__).resolve().with_name("run")
    context = SparkContext("local", conf=SparkConf().set("spark.ui.enabled", "false"))
    jvm = context._jvm
    for name in ("zstd", "lz4", "snappy"):
        codec = jvm.org.apache.spark.io.CompressionCodec.createCodec(context._jsc.sc().conf(), name)
        stream = codec.compressedContinuousOutputStream(jvm.java.io.FileOutputStream(f"{log}.{name}"))
        for number, line in enumerate(log.read_bytes().splitlines(keepends=True), 1):
            stream.write(line)
            if number % LINES_PER_FLUSH == 0:
                stream.flush()
        stream.close()


if __name__ == "__main__":
    main()
