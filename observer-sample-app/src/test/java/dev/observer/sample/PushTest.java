package dev.observer.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import dev.observer.DatabaseObserver;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** Browsers that go away while they are being sent to. */
class PushTest {
    private static Shop shop;

    @BeforeAll
    static void open(@TempDir Path folder) {
        shop = new Shop(folder, 0);
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    @Test
    void aBrowserThatVanishesIsForgotten() throws IOException {
        Collection<?> feeds = (Collection<?>) ReflectionTestUtils.getField(shop.bean(Push.class), "open");
        try (Socket browser =
                new Socket(shop.address().getHost(), shop.address().getPort())) {
            browser.setSoTimeout(30_000);
            browser.setSoLinger(true, 0);
            browser.getOutputStream().write("GET /events HTTP/1.1\r\nHost: shop\r\n\r\n".getBytes(UTF_8));
            BufferedReader response = new BufferedReader(new InputStreamReader(browser.getInputStream(), UTF_8));
            assertThat(response.lines().anyMatch("event:start"::equals)).isTrue();
            assertThat(feeds).hasSize(1);
        }

        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            shop.bean(Orders.class).place(new NewOrder("a visitor", "tea", 1, null));
            assertThat(feeds).isEmpty();
        });
    }

    @Test
    void aBrokenConnectionIsLeftToTheContainer() {
        EndedRequest request = new EndedRequest(new IOException("Broken pipe"));

        assertThatNoException().isThrownBy(feedTo(request)::wake);
        assertThat(request.completed).isFalse();
    }

    @Test
    void anEventThatCannotBeSentHangsUpEvenIfTheContainerIsFirst() {
        EndedRequest request = new EndedRequest(new IllegalStateException("Failed to send"));

        assertThatNoException().isThrownBy(feedTo(request)::wake);
        assertThat(request.completed).isTrue();
    }

    private static Feed feedTo(SseEmitter browser) {
        return new Feed(shop.bean(DatabaseObserver.class), Runnable::run, browser, null);
    }

    /** What Tomcat does, for a moment, to other threads once it has handled a request's error. */
    private static final class EndedRequest extends SseEmitter {
        private final Exception onSend;
        private boolean completed;

        EndedRequest(Exception onSend) {
            this.onSend = onSend;
        }

        @Override
        public void send(SseEventBuilder event) throws IOException {
            if (onSend instanceof IOException broken) {
                throw broken;
            }
            throw (RuntimeException) onSend;
        }

        @Override
        public void complete() {
            completed = true;
            throw new IllegalStateException("The AsyncContext was used after an error");
        }
    }
}
