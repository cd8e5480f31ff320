format: 1
name: alphafold-uniref30
summary: UniRef30 of March 2021 (Mirdita and others)
files:
  - uniref30/UniRef30_2021_03_a3m.ffdata
  - uniref30/UniRef30_2021_03_a3m.ffindex
  - uniref30/UniRef30_2021_03_hhm.ffdata
  - uniref30/UniRef30_2021_03_hhm.ffindex
  - uniref30/UniRef30_2021_03_cs219.ffdata
  - uniref30/UniRef30_2021_03_cs219.ffindex
url: https://storage.googleapis.com/alphafold-databases/v2.3/UniRef30_2021_03.tar.gz
sha256: unknown
unpack_to: uniref30
unpacked_gb: 222
