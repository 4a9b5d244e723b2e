package dev.observer.internal.messaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.observer.messaging.MessageCodec;
import org.junit.jupiter.api.Test;

class MessageFormatTest {

    /** Its JSON is its text. */
    record Raw(String json) {}

    static class RawCodec implements MessageCodec {
        @Override
        public String write(Object message) {
            return ((Raw) message).json();
        }

        @Override
        public <T> T read(String json, Class<T> type) {
            return type.cast(new Raw(json));
        }
    }

    @Test
    void refusesWhatNoReaderWithThisHeapCouldDeliver() {
        MessageFormat format = new MessageFormat(RawCodec::new, () -> Tracing.NONE, Long.MAX_VALUE, 100_000);
        Raw plain = new Raw("x".repeat(60_000));

        assertThat(format.write(null, plain).body()).isEqualTo(plain.json());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> format.write(null, new Raw("\\\"".repeat(30_000))))
                .withMessageContaining("raise the heap");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> format.writeLatest("key", plain))
                .withMessageContaining("can deliver 50000");
    }
}
