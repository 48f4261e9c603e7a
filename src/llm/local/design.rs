//! The dimensions of a Llama model, from its `config.json`, and the tensors that they call for.

use candle_core::quantized::GgmlDType;
use candle_core::quantized::gguf_file::Value as Metadata;
use serde::Deserialize;
use serde_json::Value;

use crate::llm::error::Fault;
use crate::text::excerpt;

/// No model that fits a laptop comes near these, and below them no product of sizes overflows.
const MAX_SIZE: usize = 1 << 20;
const MAX_LAYERS: usize = 512;

#[derive(Deserialize)]
pub(super) struct Design {
    #[serde(rename = "hidden_size")]
    pub(super) width: usize,
    #[serde(rename = "intermediate_size")]
    inner_width: usize,
    #[serde(rename = "num_hidden_layers")]
    pub(super) layers: usize,
    #[serde(rename = "num_attention_heads")]
    pub(super) heads: usize,
    num_key_value_heads: Option<usize>,
    #[serde(rename = "vocab_size")]
    pub(super) vocabulary: usize,
    #[serde(rename = "max_position_embeddings")]
    pub(super) context: usize,
    #[serde(rename = "rms_norm_eps")]
    pub(super) epsilon: f32,
    rope_theta: Option<f32>,
    /// Where newer files keep `rope_theta`.
    #[serde(default)]
    rope_parameters: Value,
    #[serde(default, rename = "tie_word_embeddings")]
    pub(super) is_tied: bool,
    /// One token or a list of them.
    #[serde(default, rename = "eos_token_id")]
    pub(super) endings: Value,
}

/// One tensor of a model.
pub(super) struct Weight {
    /// Its name in the publisher's files.
    pub(super) published: String,
    /// Its name in GGUF.
    pub(super) name: String,
    pub(super) shape: Vec<usize>,
    pub(super) kind: GgmlDType,
    /// Whether its rows are rotated by position, which GGUF keeps in another order.
    pub(super) is_rotary: bool,
}

impl Design {
    pub(super) fn parse(config: &str) -> Result<Self, Fault> {
        let invalid = |error| Fault::invalid("config.json", error);
        let config: Value = serde_json::from_str(config).map_err(invalid)?;
        let rope_type = &config["rope_parameters"]["rope_type"];
        let needs = [
            ("model_type", config["model_type"] == "llama"),
            ("hidden_act", config["hidden_act"].as_str().is_none_or(|name| name == "silu")),
            ("rope_scaling", config["rope_scaling"].is_null()),
            ("rope_parameters", rope_type.as_str().is_none_or(|name| name == "default")),
            ("attention_bias", config["attention_bias"] != true),
            ("mlp_bias", config["mlp_bias"] != true),
            ("quantization_config", config["quantization_config"].is_null()),
        ];
        if let Some((key, _)) = needs.iter().find(|(_, is_met)| !is_met) {
            return Err(Fault::Unsupported(format!("its {key} is {}", excerpt(&config[key].to_string(), 80))));
        }
        let design = Self::deserialize(&config).map_err(invalid)?;
        let Self { width, inner_width, layers, heads, vocabulary, .. } = design;
        let sizes = [width, inner_width, heads, design.key_heads(), vocabulary];
        let fits = sizes.iter().all(|size| (1..=MAX_SIZE).contains(size))
            && (1..=MAX_LAYERS).contains(&layers)
            && width.is_multiple_of(heads * 2)
            && heads.is_multiple_of(design.key_heads());
        fits.then_some(design).ok_or_else(|| Fault::invalid("config.json", "its sizes do not fit together"))
    }

    pub(super) fn key_heads(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.heads)
    }

    pub(super) fn head_width(&self) -> usize {
        self.width / self.heads
    }

    pub(super) fn rotary_base(&self) -> f32 {
        let newer = self.rope_parameters["rope_theta"].as_f64().map(|base| base as f32);
        newer.or(self.rope_theta).unwrap_or(10_000.0)
    }

    pub(super) fn weights(&self) -> Vec<Weight> {
        let Self { width, inner_width, vocabulary, .. } = *self;
        let key_width = self.key_heads() * self.head_width();
        let mut weights = vec![
            Weight::new("model.embed_tokens", "token_embd", &[vocabulary, width], GgmlDType::Q6K),
            Weight::new("model.norm", "output_norm", &[width], GgmlDType::F32),
        ];
        weights.extend((!self.is_tied).then(|| Weight::new("lm_head", "output", &[vocabulary, width], GgmlDType::Q6K)));
        let of_a_layer: [(_, _, &[usize], _); 9] = [
            ("input_layernorm", "attn_norm", &[width], GgmlDType::F32),
            ("self_attn.q_proj", "attn_q", &[width, width], GgmlDType::Q4K),
            ("self_attn.k_proj", "attn_k", &[key_width, width], GgmlDType::Q4K),
            ("self_attn.v_proj", "attn_v", &[key_width, width], GgmlDType::Q4K),
            ("self_attn.o_proj", "attn_output", &[width, width], GgmlDType::Q4K),
            ("post_attention_layernorm", "ffn_norm", &[width], GgmlDType::F32),
            ("mlp.gate_proj", "ffn_gate", &[inner_width, width], GgmlDType::Q4K),
            ("mlp.up_proj", "ffn_up", &[inner_width, width], GgmlDType::Q4K),
            ("mlp.down_proj", "ffn_down", &[width, inner_width], GgmlDType::Q4K),
        ];
        for layer in 0..self.layers {
            weights.extend(of_a_layer.map(|(published, name, shape, kind)| Weight {
                is_rotary: matches!(name, "attn_q" | "attn_k"),
                ..Weight::new(&format!("model.layers.{layer}.{published}"), &format!("blk.{layer}.{name}"), shape, kind)
            }));
        }
        weights
    }

    /// What llama.cpp needs to run the same file, which is how the two are compared.
    pub(super) fn metadata(&self) -> Vec<(&'static str, Metadata)> {
        let size = |size: usize| Metadata::U32(size as u32);
        vec![
            ("general.architecture", Metadata::String("llama".to_owned())),
            ("tokenizer.ggml.model", Metadata::String("none".to_owned())),
            ("llama.vocab_size", size(self.vocabulary)),
            ("llama.context_length", size(self.context)),
            ("llama.embedding_length", size(self.width)),
            ("llama.feed_forward_length", size(self.inner_width)),
            ("llama.block_count", size(self.layers)),
            ("llama.attention.head_count", size(self.heads)),
            ("llama.attention.head_count_kv", size(self.key_heads())),
            ("llama.attention.layer_norm_rms_epsilon", Metadata::F32(self.epsilon)),
            ("llama.rope.freq_base", Metadata::F32(self.rotary_base())),
        ]
    }
}

impl Weight {
    /// Rows that do not divide into the blocks of the `wanted` kind get a finer one.
    fn new(published: &str, name: &str, shape: &[usize], wanted: GgmlDType) -> Self {
        let fits = |kind: &GgmlDType| shape.last().is_some_and(|columns| columns.is_multiple_of(kind.block_size()));
        Self {
            published: format!("{published}.weight"),
            name: format!("{name}.weight"),
            shape: shape.to_vec(),
            kind: [wanted, GgmlDType::Q8_0].into_iter().find(fits).unwrap_or(GgmlDType::F32),
            is_rotary: false,
        }
    }

    pub(super) fn values(&self) -> usize {
        self.shape.iter().product()
    }

    /// Its size in bytes, quantized.
    pub(super) fn size(&self) -> usize {
        self.values() / self.kind.block_size() * self.kind.type_size()
    }
}
