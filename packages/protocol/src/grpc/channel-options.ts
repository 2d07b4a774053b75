/** What every grpc-js channel from one broker to another has. */
export const BROKER_CHANNEL_OPTIONS = {
  'grpc.initial_reconnect_backoff_ms': 25,
  'grpc-node.flow_control_window': 2 * 1024 * 1024,
  // Closing a channel must close its socket, whatever other channels there are.
  'grpc.use_local_subchannel_pool': 1,
  // Callers resend by themselves, so grpc-js need not keep copies for it.
  'grpc.enable_retries': 0,
  'grpc.enable_channelz': 0,
  'grpc.enable_http_proxy': 0,
  'grpc.service_config_disable_resolution': 1,
} as const;
