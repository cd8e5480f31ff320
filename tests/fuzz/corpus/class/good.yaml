format: 1
name: bio301
recipes: [gromacs-bench, gromacs-md]
defaults:
  gromacs-md: {length: 0.1, equilibration: 20}
limits: {gpus: 1, cpus: 2, memory: 8G, time: 2h}
hand_in: hand-in
store: /srv/bio301/store
students: [student01, student02]
