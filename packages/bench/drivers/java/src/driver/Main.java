package driver;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Answers the commands of packages/bench/src/comparison/driver-protocol.ts, for Kafka and for Pulsar's protocol. */
public final class Main {
  private record Command(String command, Setup setup, Load load) {}

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> fail(error));
    var json = new Gson();
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    Session session = null;
    for (String line; (line = input.readLine()) != null; ) {
      var next = json.fromJson(line, Command.class);
      Object answer = Map.of();
      switch (next.command()) {
        case "open" -> session = new Session(next.setup(), clientFor(arguments[0], next.setup()));
        case "consume" -> answer = session.consume();
        case "publish" -> answer = session.publish(next.load());
        case "close" -> session.close();
        default -> throw new IllegalArgumentException("there is no command " + next.command());
      }
      System.out.println(json.toJson(answer));
    }
    System.exit(0);
  }

  /** Any failure spoils the measurement. The benchmark reports the last line. */
  static void fail(Throwable error) {
    error.printStackTrace();
    System.err.println(error.toString().replace('\n', ' '));
    Runtime.getRuntime().halt(1);
  }

  private static Client clientFor(String protocol, Setup setup) throws Exception {
    return protocol.equals("kafka") ? new Kafka(setup) : new Pulsar(setup);
  }
}
