etcd:
  image: localhost/etcd:stand-in
