package dev.observer.sample;

import dev.observer.messaging.MessageType;

@MessageType("order-placed")
record OrderPlaced(long order) {}
