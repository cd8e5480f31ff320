format: 1
name: bio301
site: local
recipes: [every-key]
defaults:
  every-key: {limit: 3, gpus: 0, cpus: 1}
limits: {gpus: 1, time: 2h}
store: /srv/work/class/store
hand_in: hand-in
students: [absent]
runtime: host
