# This runs the program that --cyber_perf names, from the top of the checkout.
sh_binary(
    name = "page_bench",
    srcs = ["page_bench.py"],
    tags = ["manual"],
)
