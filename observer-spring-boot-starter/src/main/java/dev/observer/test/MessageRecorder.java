package dev.observer.test;

import java.util.List;

/** What the code under test has given to the {@code Outbox}. {@link RecordMessages} provides the bean. */
public interface MessageRecorder {

    /**
     * The messages of this type or a subtype that this test method has published, in order, with those of
     * {@code publishLatest}. A message counts once its transaction has committed.
     */
    <T> List<T> published(Class<T> type);
}
