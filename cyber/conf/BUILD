exports_files(["cyber.pb.conf"])
