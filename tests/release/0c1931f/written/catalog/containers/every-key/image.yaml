format: 1
name: every-key
summary: Uses every key of an image
variants:
  pulled:
    reference: registry.example/lab/tools:1
    bootstrap: bookworm
    version: "1.0"
    targets: [cpu, nvidia]
    programs: {tool: /opt/tools/bin/tool}
  built:
    containerfile: Containerfile
    base: debian
    conda: [numpy]
    rocm: "6.3"
    targets: [gfx90a]
    unconfirmed: [gfx942]
    caveat: is slow
