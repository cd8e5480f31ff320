format: 1
name: every-key
summary: Uses every key and placeholder of a recipe but `uses`, which the stored GROMACS runs have
examples: [molrun run every-key hits.a3m --limit 5]
image: debian
gpus: 0
files: [hold.sh]
env: {UNIT: apples}
headline: "{{steps.sum.total}} {{steps.sum.unit}}"

params:
  alignment: {type: file, positional: true, help: An alignment}
  limit: {type: int, default: 4, min: 1, max: 100}
  identity: {type: float, default: 0.8}
  word: {type: string, default: one, choices: [one, two]}
  hold: {type: bool, help: Wait to be stopped}
  fail: {type: bool, help: Fail at the first attempt}
  script: {type: file, optional: true, with_folder: true}
  scratch: {type: directory, optional: true, writable: true}

steps:
  - name: sum
    summary: Add the numbers up to the limit
    run:
      - sh
      - -c
      - 'echo >> sum-ran; echo "total $(($(seq -s+ "$1")))"; echo "$UNIT" > "$2/unit.txt"; printf "word\tstep\n%s\t%s\n" "$3" "$STEP" > words.tsv'
      - sh
      - "{{limit}}"
      - "{{run.dir}}"
      - "{{word}}"
      - "{{run.args}}"
    env: {STEP: sum}
    cpus: 1
    gpus: 0
    nodes: 1
    ranks: 1
    mpi: false
    network: false
    outputs: [unit.txt]
    tables: {Words: words.tsv}
    progress: {pattern: '^total (\d+)', total: "{{limit}}"}
    metrics:
      total: '^total (\d+)'
      unit: {pattern: '(.+)', file: unit.txt, type: string}

  - name: depth
    gpus: 0
    analyze: [msa, "{{alignment}}", --identity, "{{identity}}"]

  - name: hold
    when: hold
    gpus: 0
    run: [sh, "{{recipe.dir}}/hold.sh"]
    grace: 10
    checkpoint: checkpoint

  - name: fail
    when: fail
    run: [sh, -c, '[ -e tried ] || { touch tried; echo out of apples; exit 1; }']

  - name: resources
    unless: alignment
    run: [echo, "{{run.cpus}}", "{{run.gpus}}", "{{run.nodes}}", "{{script}}", "{{scratch}}", "{{{{"]

  - name: finish
    needs: [sum, depth, hold, fail]
    run: [sh, -c, 'echo "$0" > result.txt', "{{steps.sum.total}} {{steps.depth.depth}}"]
    outputs: [result.txt]
