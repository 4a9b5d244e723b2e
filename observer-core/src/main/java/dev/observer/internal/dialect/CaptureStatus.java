package dev.observer.internal.dialect;

import dev.observer.internal.relay.RelayStatus;
import org.jspecify.annotations.Nullable;

/**
 * How capture stands, in words that hold no row data.
 *
 * @param means how it captures, as words that follow "by"
 * @param problem what keeps changes from being captured or read at present
 * @param relay null unless the server's own log is being read
 */
public record CaptureStatus(
        String means, @Nullable String problem, @Nullable RelayStatus relay) {}
