package dev.observer.sample;

import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.MessageType;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** A payment provider's webhook. It may be sent any number of times, and takes effect once. */
@RestController
class Payments {
    private final Inbox inbox;
    private final Orders orders;

    Payments(Inbox inbox, Orders orders) {
        this.inbox = inbox;
        this.orders = orders;
    }

    @MessageType("payment")
    record Payment(long order) {}

    @PostMapping("/payments")
    ResponseEntity<Void> receive(@RequestHeader("Idempotency-Key") String key, @RequestBody Payment payment) {
        try {
            return ResponseEntity.status(inbox.accept(key, payment) ? HttpStatus.ACCEPTED : HttpStatus.OK)
                    .build();
        } catch (IllegalArgumentException badKey) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, badKey.getMessage());
        }
    }

    @InboxListener
    void on(Payment payment) {
        orders.setStatus(payment.order(), Order.Status.PAID);
    }
}
