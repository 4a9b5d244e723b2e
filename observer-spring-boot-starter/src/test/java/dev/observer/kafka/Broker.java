package dev.observer.kafka;

import dev.observer.support.Relay;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.springframework.util.FileSystemUtils;

/** An embedded Kafka broker on loopback, which can be stopped and started again with its data. */
final class Broker implements AutoCloseable {
    private final Path data = Files.createTempDirectory("observer-test");
    private final String address = "127.0.0.1:" + Relay.freePort();
    private final String controller = "127.0.0.1:" + Relay.freePort();
    private KafkaRaftServer server;

    Broker() throws Exception {
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName("CONTROLLER")
                .addDirectory(data.toString())
                .setMetadataLogDirectory(data.toString())
                .run();
        start();
    }

    String address() {
        return address;
    }

    void start() {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                "1",
                "log.dirs",
                data.toString(),
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                "1@" + controller,
                "listeners",
                "PLAINTEXT://" + address + ",CONTROLLER://" + controller,
                "log.cleaner.dedupe.buffer.size",
                "2097152",
                "broker.heartbeat.interval.ms",
                "100"));
        server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        server.startup();
    }

    void stop() {
        server.shutdown();
        server.awaitShutdown();
    }

    @Override
    public void close() {
        stop();
        FileSystemUtils.deleteRecursively(data.toFile());
    }
}
