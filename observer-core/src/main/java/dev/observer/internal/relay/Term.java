package dev.observer.internal.relay;

/** One instance's time as the relay. */
public record Term<P, E>(Decoder<P, E> decoder, RelayStore<P, E> store) {}
