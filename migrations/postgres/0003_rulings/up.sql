-- The judge's verified answers, by a hash of the model and the whole request.
CREATE TABLE rulings (
    digest TEXT PRIMARY KEY NOT NULL,
    reply TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL
);
