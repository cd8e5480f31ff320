format: 1
name: a
steps: [{name: a, run: [echo, “hello”]}]
