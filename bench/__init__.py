"""The benchmark of DVT beside its peers. `bench/run --help` describes the method."""
