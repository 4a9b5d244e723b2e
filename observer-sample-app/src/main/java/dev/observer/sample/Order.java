package dev.observer.sample;

record Order(long id, String customer, String product, int quantity, Status status) {

    enum Status {
        NEW,
        PAID,
        SHIPPED
    }
}
