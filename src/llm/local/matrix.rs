//! A quantized matrix, and the faster of candle's two ways to multiply by it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use candle_core::quantized::gguf_file::Content;
use candle_core::quantized::{GgmlDType, QMatMul, QStorage, QTensor, QuantizedType};
use candle_core::{Device, Module, Result, Tensor, bail};

/// From this many tokens on, rearranging a matrix into tiles costs less than it saves.
const WORTH_TILING: usize = 128;

/// Not a `QTensor`, which keeps a tiled copy for good: that doubles the memory, and a single token is
/// slower with it.
pub(super) struct Matrix {
    blocks: Box<dyn QuantizedType>,
    rows: usize,
    columns: usize,
    /// Where the blocks lie, since they cannot be copied out of memory.
    file: Arc<File>,
    start: u64,
}

impl Matrix {
    /// A vector is read as one row.
    pub(super) fn load(file: &Arc<File>, content: &Content, name: &str) -> Result<Self> {
        let Some(info) = content.tensor_infos.get(&format!("{name}.weight")) else { bail!("{name} is missing") };
        let (values, start) = (info.shape.elem_count(), content.tensor_data_offset + info.offset);
        let columns = info.shape.dims().last().copied().unwrap_or(1);
        let blocks = read(file, start, info.ggml_dtype, values)?;
        Ok(Self { blocks, rows: values / columns, columns, file: file.clone(), start })
    }

    pub(super) fn rows(&self, rows: &[u32]) -> Result<Tensor> {
        let values = self.blocks.embedding(rows, self.rows, self.columns)?;
        Tensor::from_slice(values.as_slice::<f32>()?, (rows.len(), self.columns), &Device::Cpu)
    }

    /// Takes and gives one row for each token.
    pub(super) fn apply(&self, input: &Tensor) -> Result<Tensor> {
        let (tokens, kind) = (input.dim(0)?, self.blocks.dtype());
        if tokens >= WORTH_TILING {
            let copy = QStorage::Cpu(read(&self.file, self.start, kind, self.rows * self.columns)?);
            return QMatMul::from_qtensor(QTensor::new(copy, (self.rows, self.columns))?)?.forward(input);
        }
        let mut output = vec![0.0; tokens * self.rows];
        self.blocks.matmul_t((tokens, self.columns, self.rows), &input.flatten_all()?.to_vec1()?, &mut output)?;
        Tensor::from_vec(output, (tokens, self.rows), &Device::Cpu)
    }
}

fn read(mut file: &File, start: u64, kind: GgmlDType, values: usize) -> Result<Box<dyn QuantizedType>> {
    let mut bytes = vec![0; values / kind.block_size() * kind.type_size()];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(kind.from_data(Cow::Owned(bytes)))
}
