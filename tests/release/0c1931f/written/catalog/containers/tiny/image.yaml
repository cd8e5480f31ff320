format: 1
name: tiny
containerfile: Containerfile
