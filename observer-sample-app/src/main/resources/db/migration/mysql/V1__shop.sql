CREATE TABLE products (
    code  VARCHAR(100) PRIMARY KEY,
    stock INT NOT NULL
);

CREATE TABLE orders (
    id         BIGINT AUTO_INCREMENT PRIMARY KEY,
    customer   TEXT         NOT NULL,
    product    VARCHAR(100) NOT NULL,
    quantity   INT          NOT NULL,
    status     VARCHAR(100) NOT NULL DEFAULT 'NEW',
    created_at TIMESTAMP(6) NOT NULL,
    updated_at TIMESTAMP(6) NOT NULL,
    note       TEXT,
    FOREIGN KEY (product) REFERENCES products (code)
);

CREATE TABLE audit (change_id VARCHAR(200) PRIMARY KEY, order_id BIGINT NOT NULL, what TEXT NOT NULL, who TEXT);

CREATE TABLE search_index (order_id BIGINT PRIMARY KEY, words TEXT NOT NULL);

INSERT INTO products VALUES ('tea', 10000), ('coffee', 10000), ('cocoa', 10000);
