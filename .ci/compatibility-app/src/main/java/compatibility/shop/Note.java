package compatibility.shop;

import dev.observer.messaging.MessageType;

/** The one type of message, for the outbox and the inbox. */
@MessageType("note")
record Note(String text) {}
