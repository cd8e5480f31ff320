format: 1
name: hits
summary: Uses every key of a dataset
files: [alignments/hits.a3m]
look_in: [tables/hits]
url: http://127.0.0.1:9/hits.tar
sha256: c380e39842cf49591c806ba56e4f8e824c6014ca317ad586c48706a2d494ab61
unpack_to: alignments
bytes: 10240
unpacked_gb: 0
