format: 1
name: stand-in
summary: Real HMMER, HH-suite and MMseqs2, around stand-ins for the engines' networks
containerfile: Containerfile
base: debian
