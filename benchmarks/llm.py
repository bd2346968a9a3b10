"""The request rate of `silic run` against a loopback server that answers after a fixed wait."""

import sys
import tempfile
import time
from pathlib import Path

import click

from silic import simulator

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from running import start
from scripted import Server


@click.command(help=__doc__)
@click.option("--people", default=2000)
@click.option("--latency", default=0.2)
@click.option("--concurrency", default=64)
def main(people: int, latency: float, concurrency: int) -> None:
    server = Server(latency)
    with tempfile.TemporaryDirectory() as folder:
        simulator.write(Path(folder), simulator.simulate(people, 7, seed=1), "parquet")
        flags = [f"--{name}={name}.parquet" for name in ("trips", "persons", "zones")]
        flags += [f"--llm-base-url={server.url}", f"--llm-concurrency={concurrency}"]
        began = time.monotonic()
        run = start(
            "silic", "run", *flags, "--llm-model=m", "--llm-max-requests=999999", cwd=folder
        )
        output = run.communicate()[0]
        whole = time.monotonic() - began
    if run.returncode:
        raise click.ClickException(output)
    seconds = server.times[-1] + latency - server.times[0]
    rate, ideal = len(server.times) / seconds, concurrency / latency
    print(f"{len(server.times):,} requests in {seconds:.1f} s, from the first to the last answer")
    print(
        f"{rate:.0f} a second, {rate / ideal:.0%} of the ideal {ideal:.0f}. In all: {whole:.1f} s"
    )


if __name__ == "__main__":
    main()
