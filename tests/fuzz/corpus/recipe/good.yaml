format: 1
name: all
summary: Most of a recipe's keys
image: debian
gpus: 1
env: {A: "{{n}}"}
params:
  n: {type: int, default: 3, min: 1, max: 9, help: A number}
  data: {type: file, positional: true}
steps:
  - {name: a, cpus: 1, gpus: 0, run: [wc, "{{data}}"], outputs: [x], metrics: {lines: {pattern: '^(\d+)'}}}
  - name: b
    needs: [a]
    network: true
    run: &echo [echo, "{{steps.a.lines}}"]
headline: "{{steps.a.lines}} lines"
