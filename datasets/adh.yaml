format: 1
name: adh
summary: Alcohol dehydrogenase in water, 95,561 atoms, as AMD benchmarks it (MIT licence)
files: [topol.tpr]
look_in: [gromacs/benchmarks/adh_dodec]
url: https://raw.githubusercontent.com/amd/InfinityHub-CI/ce780b94b2cc2579365e0a838c7c2431d8d5c54e/gromacs/docker/benchmark/adh_dodec/adh_dodec.tar.gz
sha256: 385fbddfd3b0c78c697677d8b8b634550b3a948a6b57154cce09ba89eec80342
bytes: 2692830
