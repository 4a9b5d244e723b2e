package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.IndexListener;
import dev.observer.support.TestApp;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Observer's threads meet an {@link Error} inside the driver. */
class PostgresErrorTest extends PostgresTest {

    private static volatile boolean striking;

    /** While it strikes, Observer's threads can send nothing. The driver only asks for unconnected sockets. */
    public static final class Sockets extends SocketFactory {
        @Override
        public Socket createSocket() {
            return new Socket() {
                @Override
                public OutputStream getOutputStream() throws IOException {
                    return new FilterOutputStream(super.getOutputStream()) {
                        @Override
                        public void write(byte[] bytes, int offset, int length) throws IOException {
                            if (striking && Thread.currentThread().getName().startsWith("observer-")) {
                                throw new OutOfMemoryError("thrown by the test");
                            }
                            out.write(bytes, offset, length);
                        }
                    };
                }
            };
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress local, int localPort) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
            throw new UnsupportedOperationException();
        }
    }

    @Test
    void healthIsDownWhileThreadsCrashAndNothingIsLost() {
        database.execute(TABLE);
        IndexListener index = new IndexListener();
        TestApp app = closing(new TestApp(database.url() + "&socketFactory=" + Sockets.class.getName(), index));
        HealthIndicator health = app.bean(HealthIndicator.class);
        app.awaitDelivery();

        striking = true;
        try {
            database.execute("INSERT INTO t VALUES (1, 'a')");
            TestApp.eventually(() ->
                    assertThat(health.health().toString()).startsWith("DOWN").contains("has crashed"));
        } finally {
            striking = false;
        }
        database.execute("INSERT INTO t VALUES (2, 'b')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
        index.expect("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
        TestApp.eventually(() -> assertThat(health.health().toString()).startsWith("UP"));
    }
}
