"""Times the `jobs` program beside its peers. Start it with `bench/run`."""
