//! The Llama transformer: tokens in, scores for the next token out. Knows nothing of text.

use std::fs::File;
use std::sync::Arc;
use std::time::Instant;

use candle_core::quantized::gguf_file::Content;
use candle_core::{D, DType, Device, Result, Tensor};

use super::design::Design;
use super::matrix::Matrix;

/// The keys and values of earlier tokens get room for this many more at a time.
const MEMORY_STEP: usize = 128;
/// More tokens at once would be no faster, and their attention scores would fill the memory.
const BATCH: usize = 384;

pub(super) struct Network {
    pub(super) design: Design,
    embedding: Matrix,
    layers: Vec<Layer>,
    norm: Tensor,
    output: Option<Matrix>,
    /// The tokens whose keys and values the layers hold.
    seen: Vec<u32>,
}

struct Layer {
    attention_norm: Tensor,
    query: Matrix,
    key: Matrix,
    value: Matrix,
    output: Matrix,
    feed_norm: Tensor,
    gate: Matrix,
    up: Matrix,
    down: Matrix,
    keys: Memory,
    values: Memory,
}

impl Network {
    pub(super) fn load(design: Design, file: File, content: &Content) -> Result<Self> {
        let file = Arc::new(file);
        let matrix = |name: &str| Matrix::load(&file, content, name);
        let layer = |number| {
            let matrix = |name| matrix(&format!("blk.{number}.{name}"));
            Ok(Layer {
                attention_norm: matrix("attn_norm")?.rows(&[0])?,
                query: matrix("attn_q")?,
                key: matrix("attn_k")?,
                value: matrix("attn_v")?,
                output: matrix("attn_output")?,
                feed_norm: matrix("ffn_norm")?.rows(&[0])?,
                gate: matrix("ffn_gate")?,
                up: matrix("ffn_up")?,
                down: matrix("ffn_down")?,
                keys: Memory::new(&design, 0)?,
                values: Memory::new(&design, 0)?,
            })
        };
        Ok(Self {
            embedding: matrix("token_embd")?,
            layers: (0..design.layers).map(layer).collect::<Result<_>>()?,
            norm: matrix("output_norm")?.rows(&[0])?,
            output: (!design.is_tied).then(|| matrix("output")).transpose()?,
            seen: Vec::new(),
            design,
        })
    }

    /// How many of `tokens` need no work, since the last call began with them too.
    pub(super) fn known(&self, tokens: &[u32]) -> usize {
        let shared = self.seen.iter().zip(tokens).take_while(|(seen, token)| seen == token).count();
        shared.min(tokens.len().saturating_sub(1))
    }

    /// The score of each token as the next after `tokens`; nothing, if the deadline passes first.
    pub(super) fn scores(&mut self, tokens: &[u32], deadline: Instant) -> Result<Option<Vec<f32>>> {
        self.seen.truncate(self.known(tokens));
        let mut state = Tensor::zeros(0, DType::F32, &Device::Cpu)?;
        for batch in tokens[self.seen.len()..].chunks(BATCH) {
            let positions = Positions::new(&self.design, self.seen.len(), batch.len())?;
            state = self.embedding.rows(batch)?;
            for layer in &mut self.layers {
                if Instant::now() >= deadline {
                    return Ok(None);
                }
                state = layer.apply(&self.design, &positions, &state)?;
            }
            self.seen.extend(batch);
        }
        let last = state.narrow(0, state.dim(0)?.saturating_sub(1), 1)?;
        let output = self.output.as_ref().unwrap_or(&self.embedding);
        output.apply(&normalized(&last, &self.norm, &self.design)?)?.flatten_all()?.to_vec1().map(Some)
    }
}

impl Layer {
    fn apply(&mut self, design: &Design, positions: &Positions, state: &Tensor) -> Result<Tensor> {
        let input = normalized(state, &self.attention_norm, design)?;
        let state = (state + self.attend(design, positions, &input)?)?;
        let input = normalized(&state, &self.feed_norm, design)?;
        state + self.down.apply(&(self.gate.apply(&input)?.silu()? * self.up.apply(&input)?)?)?
    }

    fn attend(&mut self, design: &Design, positions: &Positions, input: &Tensor) -> Result<Tensor> {
        let (tokens, width) = (input.dim(0)?, design.head_width());
        let by_head = |rows: Tensor| rows.reshape((tokens, (), width))?.transpose(0, 1)?.contiguous();
        let keys = self.keys.append(design, positions.first, &by_head(positions.rotate(&self.key.apply(input)?)?)?)?;
        let values = self.values.append(design, positions.first, &by_head(self.value.apply(input)?)?)?;
        let queries = (by_head(positions.rotate(&self.query.apply(input)?)?)? / (width as f64).sqrt())?;
        // The heads that share a key head become further rows of it.
        let queries = queries.reshape((design.key_heads(), (), width))?;

        let mut scores = queries.matmul(&keys.t()?)?;
        if let Some(mask) = &positions.mask {
            scores = scores.broadcast_add(mask)?;
        }
        let weights = scores.broadcast_sub(&scores.max_keepdim(D::Minus1)?)?.exp()?;
        let mixed = weights.matmul(&values)?.broadcast_div(&weights.sum_keepdim(D::Minus1)?)?;
        let mixed = mixed.reshape((design.heads, tokens, width))?;
        self.output.apply(&mixed.transpose(0, 1)?.reshape((tokens, design.width))?)
    }
}

fn normalized(state: &Tensor, scale: &Tensor, design: &Design) -> Result<Tensor> {
    let size = (state.sqr()?.mean_keepdim(D::Minus1)? + f64::from(design.epsilon))?.sqrt()?;
    state.broadcast_div(&size)?.broadcast_mul(scale)
}

/// The keys, or the values, of a layer: by head, then by token.
struct Memory(Tensor);

impl Memory {
    fn new(design: &Design, tokens: usize) -> Result<Self> {
        Tensor::zeros((design.key_heads(), tokens, design.head_width()), DType::F32, &Device::Cpu).map(Self)
    }

    /// Keeps the `first` tokens, puts `new` after them, and gives them all.
    fn append(&mut self, design: &Design, first: usize, new: &Tensor) -> Result<Tensor> {
        let length = first + new.dim(1)?;
        if length > self.0.dim(1)? {
            let old = std::mem::replace(self, Self::new(design, length.next_multiple_of(MEMORY_STEP))?);
            if first > 0 {
                self.0.slice_set(&old.0, 1, 0)?;
            }
        }
        self.0.slice_set(new, 1, first)?;
        self.0.narrow(1, 0, length)
    }
}

/// What the places of a batch of tokens mean for attention. It is the same in every layer.
struct Positions {
    first: usize,
    /// For each token, the sine and cosine of the angle by which each pair in a head turns.
    turns: Vec<Vec<(f32, f32)>>,
    /// Hides later tokens from earlier ones; a single token has none to hide.
    mask: Option<Tensor>,
}

impl Positions {
    fn new(design: &Design, first: usize, tokens: usize) -> Result<Self> {
        let (pairs, length) = (design.head_width() / 2, first + tokens);
        let speeds: Vec<_> = (0..pairs).map(|pair| design.rotary_base().powf(-(pair as f32) / pairs as f32)).collect();
        let turns = (first..length).map(|place| speeds.iter().map(|speed| (place as f32 * speed).sin_cos()).collect());
        let mut mask = vec![0.0; tokens * length];
        for (token, row) in mask.chunks_mut(length).enumerate() {
            row[first + token + 1..].fill(f32::NEG_INFINITY);
        }
        let mask = mask.repeat(design.heads / design.key_heads());
        let mask = (tokens > 1).then(|| Tensor::from_vec(mask, ((), length), &Device::Cpu)).transpose()?;
        Ok(Self { first, turns: turns.collect(), mask })
    }

    fn rotate(&self, rows: &Tensor) -> Result<Tensor> {
        let mut values = rows.flatten_all()?.to_vec1::<f32>()?;
        for (row, turns) in values.chunks_mut(rows.dim(1)?).zip(&self.turns) {
            for ([x, y], (sine, cosine)) in row.as_chunks_mut().0.iter_mut().zip(turns.iter().cycle()) {
                (*x, *y) = (*x * cosine - *y * sine, *x * sine + *y * cosine);
            }
        }
        Tensor::from_vec(values, rows.shape(), &Device::Cpu)
    }
}
