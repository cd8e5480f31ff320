{format: 1, name: a, runtime: host},
