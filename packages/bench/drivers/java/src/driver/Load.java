package driver;

record Load(double durationMs, int messageCount, double rate, int window) {}
