package dev.observer.sample;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/orders")
class OrderController {

    private final Orders orders;
    private final SearchIndex index;

    OrderController(Orders orders, SearchIndex index) {
        this.index = index;
        this.orders = orders;
    }

    @GetMapping
    List<Order> all() {
        return orders.all();
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    Order place(@RequestBody NewOrder order) {
        return orders.place(order);
    }

    @PutMapping("/{id}/status/{status}")
    Order setStatus(@PathVariable long id, @PathVariable Order.Status status) {
        return orders.setStatus(id, status);
    }

    record Note(@Nullable String note) {}

    @PutMapping("/{id}/note")
    Order setNote(@PathVariable long id, @RequestBody Note note) {
        return orders.setNote(id, Objects.requireNonNullElse(note.note(), ""));
    }

    @GetMapping("/search")
    List<Long> search(@RequestParam String word) {
        return index.find(word);
    }
}
