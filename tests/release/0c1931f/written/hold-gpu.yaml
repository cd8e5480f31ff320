format: 1
name: hold-gpu
steps:
  - {name: hold, run: [sh, -c, 'touch started; sleep 600']}
