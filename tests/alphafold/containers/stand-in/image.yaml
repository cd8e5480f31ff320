format: 1
name: stand-in
summary: Real HMMER and HH-suite, around a stand-in for AlphaFold's network
containerfile: Containerfile
base: debian
