#!/bin/sh
# A stand-in for OFED's /etc/init.d/openibd that fails as the real one does. Its whole world is
# the current folder: a file in modules/ for each loaded module, and one in running/ for each daemon.

refuse() {
  echo "$1"
  exit 1
}

stop() {
  rm -f running/ibacm running/srp_daemon
  [ ! -e modules/ko2iblnd ] || refuse 'Please stop Lustre before unloading the drivers'
  for daemon in opensm osmtest ibbs ibns; do
    [ ! -e "running/$daemon" ] || refuse "Please stop $daemon and all applications running over InfiniBand"
  done
  rm -f modules/mlx5_ib modules/mlx5_core
  [ ! -e hang ] || exec sleep 600
  for holder in nvidia_peermem rpcrdma foreign; do
    [ ! -e "modules/$holder" ] || refuse "rmmod: ERROR: Module ib_uverbs is in use by: $holder"
  done
  rm -f modules/ib_umad modules/ib_uverbs modules/ib_core
}

start() {
  [ ! -e broken ] || refuse 'Loading Mellanox MLX5 HCA driver: [FAILED]'
  (cd modules && touch ib_core ib_uverbs ib_umad mlx5_core mlx5_ib)
}

case $1 in
  restart) stop && start ;;
  start) start ;;
  *) exit 2 ;;
esac
